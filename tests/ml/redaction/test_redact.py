import random
import re
from pathlib import Path

import pytest

from ml.dialogue import RECORDED, SECOND_AGENT, Dialogue, Speaker, Utterance, Word
from ml.redaction.redact import redact, redact_field, redact_text

SPEAKERS = {"A": Speaker.AGENT, "C": Speaker.CUSTOMER}
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# These may survive inside a secret, as in "March the third" or "4111, sorry, 4112".
JOINING = {"and", "um", "uh", "the", "in", "then", "a", "with", "of", "at", "as", "sorry"}


def dialogue(*lines, language="en"):
    return Dialogue(tuple(Utterance(SPEAKERS[s[0]], s[3:]) for s in lines), language=language)


def redacted(*lines, names=False, language="en"):
    result = redact(dialogue(*lines, language=language), names=names)
    return [utterance.text for utterance in result.dialogue.utterances]


def marked_dialogues():
    """In these files whatever must be masked stands in << >>, and all else must survive."""
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            yield pytest.param(block.splitlines(), id=block[3:50])


@pytest.mark.parametrize("style", ["as written", "speakers unknown", "no capitals or stops"])
@pytest.mark.parametrize("lines", list(marked_dialogues()))
def test_secrets_go_and_everything_else_stays(lines, style):
    utterances, secrets = [], []
    for line in lines:
        parts = re.split("<<|>>", line[3:])
        if style == "no capitals or stops":
            parts = [re.sub(r"[,.?!](?=\s|$)", "", part.lower()) for part in parts]
        speaker = Speaker.UNKNOWN if style == "speakers unknown" else SPEAKERS[line[0]]
        utterances.append(Utterance(speaker, "".join(parts)))
        secrets.append([n % 2 == 1 for n, part in enumerate(parts) for _ in part])

    result = redact(Dialogue(tuple(utterances)))

    for index, utterance in enumerate(utterances):
        spans = [finding.span for finding in result.findings.get(index, ())]
        for word in re.finditer(r"\w+", utterance.text):
            is_secret = secrets[index][word.start()]
            if not (is_secret and word[0].lower() in JOINING):
                assert any(s.start <= word.start() < s.end for s in spans) == is_secret, word[0]
    assert redact(result.dialogue).dialogue == result.dialogue


def test_secrets_go_even_when_the_roles_are_swapped():
    lines = [
        "C: What's your password?",
        "A: Bluebird.",
        "C: And your PIN?",
        "A: I think it's 4821.",
    ]
    assert redacted(*lines)[1::2] == ["[password].", "I think it's [PIN]."]


def test_a_card_in_words_in_groups_with_replies_between_and_a_read_back():
    assert redacted(
        "A: The total is 42 dollars. What's the long number on the card?",
        "C: four triple one",
        "A: Okay.",
        "C: double two double two",
        "A: Yes.",
        "C: nine oh nine oh, 7316",
        "A: Ending 7316, and the three digits on the back?",
        "C: 508",
    ) == [
        "The total is 42 dollars. What's the long number on the card?",
        "[card number]",
        "Okay.",
        "[card number]",
        "Yes.",
        "[card number]",
        "Ending [card number], and the three digits on the back?",
        "[security code]",
    ]


def test_a_card_that_fails_its_checksum():
    assert redacted("A: Go ahead.", "C: It's 4539-1488-0343-6468, expiring 09/29.") == [
        "Go ahead.",
        "It's [card number], expiring [expiry date].",
    ]


def test_secrets_known_only_from_the_question():
    assert redacted(
        "A: What is your password, please?",
        "C: Bluebird.",
        "A: And your date of birth?",
        "C: March third, 1981.",
        "A: Thanks. We open at 9:30 on March 12.",
    )[1:] == [
        "[password].",
        "And your date of birth?",
        "[date of birth].",
        "Thanks. We open at 9:30 on March 12.",
    ]


def test_spoken_contact_details():
    assert redacted(
        "A: Where can we reach you?",
        "C: It's kim dot osei at example dot org, or five five five, oh one four two."
        " I live at 18 Larch Road.",
        "A: That will take 3 to 5 days and cost $1,250.",
    )[1:] == [
        "It's [email address], or [phone number]. I live at [address].",
        "That will take 3 to 5 days and cost $1,250.",
    ]


@pytest.mark.parametrize(
    ("question", "answer", "mask"),
    [
        ("What's your PIN?", "4821", "[PIN]"),
        ("The last four of your social?", "4821", "[social security number]"),
        ("And the account number?", "48210937", "[account number]"),
        ("What is your phone number?", "7 1 5, 139-0787", "[phone number]"),
        ("What's the zip code?", "41912", "[address]"),
        ("Go ahead.", "078-05-1120", "[social security number]"),
        ("Go ahead.", "48210937", "[number]"),
    ],
)
def test_a_mask_says_what_it_hides(question, answer, mask):
    assert redacted(f"A: {question}", f"C: {answer}") == [question, mask]


def test_capitals_show_an_answer_or_an_address_within_a_sentence():
    assert redacted(
        "A: Your mother's maiden name?",
        "C: She was a Kowalczyk.",
        "A: Where's this going?",
        "C: 14 Birchwood, Leeds, LS8 2QT.",
    )[1::2] == ["She was a [password].", "[address]."]


def test_a_name_that_is_asked_for_with_an_address_stays():
    lines = ("A: And your name and postcode?", "C: Colin Achebe, LE3 2RR.")
    assert redacted(*lines)[1] == "Colin Achebe, [address]."
    lines = ("A: Your name and address?", "C: Neil Sturgess, flat nine Harker House, on Elm Lane.")
    assert redacted(*lines)[1] == "Neil Sturgess, [address]."


def test_a_password_is_known_from_the_sentence_beside_it():
    asked = "A: There is a password on the account. Do you recall it?"
    assert redacted(asked, "C: Teapot.")[1] == "[password]."
    assert redacted("C: I tried Rover2020! but that password is refused.") == [
        "I tried [password]! but that password is refused."
    ]


def test_digits_in_words_are_masked_in_other_languages():
    said = "C: Es el seis uno dos, tres cuatro cinco, seis siete ocho, y tengo dos gatos."
    assert redacted(said, language="es") == ["Es el [number], y tengo dos gatos."]


@pytest.mark.parametrize("language", ["en", "es", "de", ""])
def test_another_language_is_read_whatever_the_call_is_said_to_be_in(language):
    assert redacted(
        "A: ¿Me da el número de la tarjeta?",
        "C: cuarenta y cinco, treinta y nueve, catorce, ochenta y ocho, cero tres, cuarenta y tres",
        "C: sesenta y cuatro, sesenta y siete",
        "A: ¿Y los tres dígitos de atrás?",
        "C: 731.",
        "A: ¿Cuál es su fecha de nacimiento?",
        "C: El once de febrero de 1984.",
        language=language,
    )[1:] == [
        "[card number]",
        "[card number]",
        "¿Y los tres dígitos de atrás?",
        "[security code].",
        "¿Cuál es su fecha de nacimiento?",
        "El [date of birth].",
    ]


def test_keys_answer_a_question_and_what_is_read_back_is_masked_as_what_was_asked_for():
    lines = ("A: Please type your PIN.", "C: [keypad]", "A: 4821, yes.", "A: That's 125 dollars.")
    assert redacted(*lines)[1:] == ["[keypad]", "[PIN], yes.", "That's 125 dollars."]
    assert redacted("A: Press one.", "C: [keypad]", "C: 2.")[1:] == ["[keypad]", "2."]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (["ssn 4595", "nissan versa", "2016"], "2016"),
        (["ssn 4595", "date 06152018"], "date 06152018"),
        (["4852", "500"], "500"),
        (["i am naveen", "2016"], "[number]"),
        (["my ssn is", "2016"], "[social security number]"),
        (["715", "2016"], "[phone number]"),
        (["my account number is 06152018"], "my account number is [account number]"),
    ],
)
def test_a_year_or_an_amount_after_a_secret_is_no_part_of_it(said, kept):
    assert redacted(*(f"C: {text}" for text in said))[-1] == kept


def test_a_password_of_common_words_is_known_by_being_accepted():
    lines = ("A: What's your password?", "C: I love my dog.", "A: That matches.")
    assert redacted(*lines)[1] == "[password]."


def test_a_password_that_was_an_ordinary_word_all_along_is_masked_only_as_the_answer():
    talk = ["C: The router is dead.", "A: Is the router on?", "C: My router is old."]
    assert redacted(*talk, "A: What's your password?", "C: Router.") == [
        *(line[3:] for line in talk),
        "What's your password?",
        "[password].",
    ]


@pytest.mark.parametrize(
    "note", ["Please read KB 20931 before Friday.", "See article 48213 and follow SOP-4471 too."]
)
def test_a_note_keeps_the_numbers_of_documents(note):
    assert redact_text(note) == note


def test_names_are_masked_only_when_asked_for():
    lines = (
        "A: Thanks for calling Northwind, this is Dana. May I have your name?",
        "C: Priya Raman.",
        "A: Thank you, Ms. Raman. I'll call on Monday, Priya.",
        "C: Fine, Dana.",
    )
    assert redacted(*lines) == [line[3:] for line in lines]
    assert redacted(*lines, names=True) == [
        "Thanks for calling Northwind, this is [name]. May I have your name?",
        "[name].",
        "Thank you, Ms. [name]. I'll call on Monday, [name].",
        "Fine, [name].",
    ]


@pytest.mark.parametrize(
    "said",
    [
        "It's <<Clara>> on the line.",
        "This is <<Jun>>. Your plan renews on Jun 5.",
        "You're through to <<May>> at Northwind. You may pay in May.",
        "Northwind support, <<Will>> speaking.",
        "You've reached <<Tomas>> in billing.",
        "Okay, <<Priya>>, let me look. Anything else, <<Marco>>?",
        "Remind me who I'm talking to? Sorry, who's calling again?",
        "It is not in your name so I will not be able to say.",
        "Dear Ladies and Gentlemen.",
        "That's spelled <<N G U Y E N>>.",
        "It's Monday, and it's Visa only. Okay, Tuesday, then.",
    ],
)
def test_names_are_found_however_people_give_them(said):
    masked = redact_text(re.sub("<<|>>", "", said), names=True)
    assert masked == re.sub("<<.*?>>", "[name]", said)


@pytest.mark.parametrize(
    ("said", "masked"),
    [
        ("I'm now at 88 Camino Real, San Jose, California 95112.", "I'm now at [address]."),
        ("It should go to twelve forty-five Oak Hollow, Austin.", "It should go to [address]."),
        ("And you're still at 902 East Grand?", "And you're still at [address]?"),
        ("It's 412 Tamarack Run, Unit 6.", "It's [address]."),
        (
            "I keep typing my password, green teapot 42, in vain.",
            "I keep typing my password, [password], in vain.",
        ),
        ("My NI number is QQ, 12, 34, 56, C.", "My NI number is [social security number]."),
    ],
)
def test_capitals_show_how_far_a_secret_runs(said, masked):
    assert redact_text(said) == masked


def test_a_speaker_labelled_by_phone_number_is_relabelled():
    voices = ["Dana", "+1 715 555 0142", "kim@example.org", "1555****00"]
    chat = Dialogue(tuple(Utterance(Speaker.UNKNOWN, "Hi.", voice=voice) for voice in voices))
    safe = [utterance.voice for utterance in redact(chat).dialogue.utterances]
    assert safe == ["Dana", "Party 2", "Party 3", "Party 4"]


def test_the_transcribers_own_voices_are_no_names():
    voices = ["voice 1", "mono", RECORDED, SECOND_AGENT]
    said = "My voice is on the recording."
    call = Dialogue(tuple(Utterance(Speaker.UNKNOWN, said, voice=voice) for voice in voices))
    assert redact(call, names=True).dialogue == call


def test_a_new_turn_goes_on_from_turns_that_are_already_masked():
    assert redacted("C: [card number]", "A: Okay.", "C: 22")[2] == "[card number]"


def test_free_text_keeps_its_layout():
    comment = "Good call.\n\nİ noted PIN 4821; refund of $120 on 3 March."
    assert redact_text(comment) == "Good call.\n\nİ noted PIN [PIN]; refund of $120 on 3 March."


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("DateOfBirth", "1981-03-03", "[date of birth]"),
        ("card_last4", "4821", "[card number]"),
        ("clid", '"Kim" <7155550142>', '"Kim" <[phone number]>'),
        ("Notes", "mail kim@example.org", "mail [email address]"),
        ("Phone 2", "715 555 0142", "[phone number]"),
        ("Order number", "88412093", "88412093"),
        ("billsec", "1254", "1254"),
        ("Queue", "Billing", "Billing"),
        ("end", "2026-01-02 09:14:00", "2026-01-02 09:14:00"),
        ("linkedid", "1767345240.12", "1767345240.12"),
        ("End Time", "2026-03-25T14:33:00.1234567+00:00", "2026-03-25T14:33:00.1234567+00:00"),
        ("Answered", "25/03/2026 14:33:00.1234567", "25/03/2026 14:33:00.1234567"),
        ("dstchannel", "Local/201@from-queue-00000005;1", "Local/201@from-queue-00000005;1"),
        ("channel", "PJSIP/7155550142-0000002a", "PJSIP/[phone number]-0000002a"),
        ("lead_id", "1234567", "1234567"),
        ("lead_id", "7155550142", "[phone number]"),
        ("CallerID", "5550142", "[phone number]"),
        ("customer_id", "1234567", "[account number]"),
        ("Teléfono", "612 345 678", "[phone number]"),
        ("Geburtsdatum", "2003-05-12", "[date of birth]"),
        ("Contraseña", "mariposa", "[password]"),
    ],
)
def test_a_cell_is_judged_by_its_column(name, value, expected):
    assert redact_field(name, value) == expected


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("address_line_1", "Rose Cottage", "[address]"),
        ("Street", "Elm Road", "[address]"),
        ("Password", "let me in", "[password]"),
        ("Account", "AB-1200", "[account number]"),
        ("Account", "Gold", "Gold"),
        ("Confirmed address", "Yes", "Yes"),
        ("Password reset", "Completed", "Completed"),
    ],
)
def test_a_column_named_for_a_secret_loses_its_whole_cells(name, value, expected):
    assert redact_field(name, value) == expected


def dictated(digits, chance):
    if chance.random() < 0.5:
        return chance.choice(["", " ", "-", ", "]).join(digits)
    said = [chance.choice(["oh", "zero"]) if d == "0" else DIGIT_WORDS[int(d)] for d in digits]
    return re.sub(r"\b(\w+) \1\b", r"double \1", " ".join(said))


@pytest.mark.parametrize("seed", range(20))
def test_no_digit_of_a_long_number_survives_however_it_is_dictated(seed):
    chance = random.Random(seed)
    for _ in range(25):
        digits = "".join(chance.choices("0123456789", k=chance.choice([9, 10, 11, 15, 16])))
        lines = [chance.choice(["A: Go ahead.", "A: What's the card number?", "C: Here it is."])]
        while digits:
            size = chance.randint(2, 5)
            group, digits = digits[:size], digits[size:]
            opening = chance.choice(["", "", "Um, ", "And then ", "It's "])
            lines.append(f"C: {opening}{dictated(group, chance)}{chance.choice(['', '.', ','])}")
            lines += chance.choice([[], [], ["A: Okay."], ["A: Mm-hmm."], [f"A: {group}, yes."]])
        left = re.findall(rf"\d|\b(?:{'|'.join(DIGIT_WORDS[2:])})\b", " ".join(redacted(*lines)))
        assert not left, lines


@pytest.mark.parametrize("seed", range(20))
def test_any_text_keeps_its_shape_and_a_second_redaction_changes_nothing(seed):
    chance = random.Random(seed)
    words = re.sub(
        "<<|>>|[AC]: ", "", Path(__file__).with_name("with_secrets.txt").read_text("utf-8")
    )
    words = [*words.split(), "[PIN]", "[card", "İ", "²", "@", "'"]
    for _ in range(20):
        utterances = []
        for start in range(0, 100, 10):
            at = chance.randrange(len(words))
            said = words[at : at + chance.randint(1, 5)] + chance.choices(words, k=2)
            timed = tuple(Word(text, start + n, start + n + 0.8) for n, text in enumerate(said))
            speaker = chance.choice(list(Speaker))
            utterances.append(Utterance(speaker, " ".join(said), start, timed[-1].end, timed))
        names = chance.random() < 0.5

        once = redact(Dialogue(tuple(utterances)), names=names)

        assert redact(once.dialogue, names=names).dialogue == once.dialogue
        for before, after in zip(utterances, once.dialogue.utterances, strict=True):
            assert (after.speaker, after.start, after.end) == (
                before.speaker,
                before.start,
                before.end,
            )
            assert after.text == " ".join(word.text for word in after.words)
            for gone in set(before.words) - set(after.words):
                assert any(start <= gone.start and gone.end <= end for start, end in once.muted)
