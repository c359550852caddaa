import re
from pathlib import Path

import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.redaction.redact import redact, redact_text
from tests.ml.redaction.dialogues import SPEAKERS, redacted

# These may survive inside a secret, as in "March the third" or "4111, sorry, 4112".
JOINING = {"and", "um", "uh", "the", "in", "then", "a", "with", "of", "at", "as", "sorry"}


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


def test_capitals_show_an_answer_or_an_address_within_a_sentence():
    assert redacted(
        "A: Your mother's maiden name?",
        "C: She was a Kowalczyk.",
        "A: Where's this going?",
        "C: 14 Birchwood, Leeds, LS8 2QT.",
    )[1::2] == ["She was a [password].", "[address]."]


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
        ("C'est au 12 rue des Lilas, Lyon.", "C'est au [address]."),
        ("Mándelo a Calle Mayor catorce, Madrid.", "Mándelo a [address]."),
        ("Bitte an die Hauptstraße 12, 10115 Berlin.", "Bitte an die [address]."),
        ("The power's out at four eighteen Sycamore, in Dayton.", "The power's out at [address]."),
        ("I'm at the Old Forge, Mill Lane, Ashby.", "I'm at [address]."),
        ("Send the van to number six, Beacon Mount.", "Send the van to [address]."),
        ("It is Apartment twelve B, three hundred Lakeshore.", "It is [address]."),
        ("I've always used nineteen, forty-seven.", "I've always used [number]."),
        ("And the password, blue heron, fails.", "And the password, [password], fails."),
        ("My NI number is QQ, 12, 34, 56, C.", "My NI number is [social security number]."),
    ],
)
def test_capitals_show_how_far_a_secret_runs(said, masked):
    assert redact_text(said) == masked


@pytest.mark.parametrize(
    "note",
    [
        "Good call, but ask for the memorable word first. Tone was curt.",
        "Always confirm the billing address before a refund. Great rapport otherwise.",
        "You forgot to verify the password at the start. Strong close.",
    ],
)
def test_advice_to_ask_for_a_secret_is_not_followed_by_one(note):
    assert redact_text(note) == note


def test_free_text_keeps_its_layout():
    comment = "Good call.\n\nİ noted PIN 4821; refund of $120 on 3 March."
    assert redact_text(comment) == "Good call.\n\nİ noted PIN [PIN]; refund of $120 on 3 March."
