import pytest

from ml.redaction.redact import redact_text
from tests.ml.redaction.dialogues import redacted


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


@pytest.mark.parametrize(
    "note", ["Please read KB 20931 before Friday.", "See article 48213 and follow SOP-4471 too."]
)
def test_a_note_keeps_the_numbers_of_documents(note):
    assert redact_text(note) == note


def test_a_new_turn_goes_on_from_turns_that_are_already_masked():
    assert redacted("C: [card number]", "A: Okay.", "C: 22")[2] == "[card number]"


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (["C: ssn 4595", "C: 5000"], "5000"),
        (["C: ssn 4595", "C: 8730", "C: 400"], "400"),
        (["C: ssn 4595", "C: thank you", "C: 2016"], "2016"),
        (["C: I lost my card", "C: 6152018"], "6152018"),
        (["C: I lost my card", "C: 15 06 2018"], "15 06 2018"),
        (["C: It's a Peugeot 208 2016."], "It's a Peugeot 208 2016."),
        (["C: 4111 2222 3333 4444", "C: June 21st"], "June 21st"),
        (["C: I lost my card", "C: 21062018 1130 am"], "21062018 1130 am"),
        (["C: It was yesterday at 1030."], "It was yesterday at 1030."),
        (["C: My card has expired.", "C: June 25 2018"], "June 25 2018"),
        (["C: My address is 12 Elm Street.", "C: June 25 2018"], "June 25 2018"),
        (["C: My PIN is 2500", "A: Is there anything else?", "A: I wrote 2500."], "I wrote [PIN]."),
        (["A: Your PIN?", "C: 5000"], "[PIN]"),
        (["C: ssn 4595", "A: And what else have you got?", "C: 5000"], "[number]"),
        (["C: 4111", "C: 2222", "C: 3333", "C: 5000"], "[card number]"),
        (["C: Ring 555 2016."], "Ring [phone number]."),
    ],
)
def test_sums_and_dates_stay_unless_they_are_asked_for_or_complete_a_secret(said, kept):
    assert redacted(*said)[-1] == kept


@pytest.mark.parametrize(
    "said",
    [
        "Type 192.168.1.254 into the browser.",
        "Go to one nine two dot one six eight dot one dot one.",
        "Set the DNS to 208.67.222.222.",
        "It stops with 0x80070005, or sometimes 0xC000021A.",
        "Testing, one, two, three, four, five.",
        "1, 2, 3, 4, 5, 6, 7, 8, 9, 10.",
    ],
)
def test_network_addresses_error_codes_and_counting_stay(said):
    assert redacted(f"C: {said}") == [said]


@pytest.mark.parametrize("said", ["40.24.69.16", "one two three four", "1 2 3 4 5 6 7 8 9"])
def test_the_same_figures_go_when_nothing_explains_them(said):
    assert redact_text(f"It's {said}.") in {"It's [number].", "It's [PIN]."}
