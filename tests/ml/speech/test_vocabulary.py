import pytest

from ml.speech.vocabulary import mentions_in, terms_from
from tests.ml.speech.corrected import corrected


def learned(*transcripts, language="en"):
    calls = enumerate(corrected(each, language) for each in transcripts)
    return [term.text for term in terms_from((n, m) for n, c in calls for m in mentions_in(c))]


@pytest.mark.parametrize(
    ("transcript", "term"),
    [
        (
            "Agent: Hello, this is {Hopper>Harper} Valley National Bank.",
            "Harper Valley National Bank",
        ),
        ("Agent: Good morning, {Firmway>Fernway} Energy.", "Fernway Energy"),
        ("Agent: Thank you for calling {Are so vain>Parcel Lane}.", "Parcel Lane"),
        ("Agent: {Right line>Brightline} support.", "Brightline"),
        ("Customer: I am on {Zen tricks>Zyntrex's} cheapest plan.", "Zyntrex"),
        ("Agent: That is the {ex twenty>X20} with {five gee>5G}, I think.", "X20"),
        ("Agent: Hello, my name is {Shivon>Siobhan}.", "Siobhan"),
    ],
)
def test_a_name_joins_once_it_is_corrected_in_three_calls(transcript, term):
    assert learned(transcript, f"{transcript}\n{transcript}") == []
    assert term in learned(*[transcript] * 3)


def test_a_word_without_a_capital_takes_five_calls_and_follows_the_names():
    word, name = "Agent: I will raise a {charge bag>chargeback}.", "Agent: Try {Fenway>Fernway}."
    assert learned(*[word] * 4) == []
    assert learned(*[word] * 5, *[name] * 3) == ["Fernway", "chargeback"]


@pytest.mark.parametrize(
    "transcript",
    [
        "Customer: Hi, my name is Patricia {Win>Nguyen}.",
        "Customer: Hi, this is {when>nguyen} calling about my bill.",
        "Customer: Hi, my name is Ann {Brian>O’Brien}.",
        "Agent: Thank you, Mrs {Brian>O’Brien}. Is Mr O'Brien’s card with you?",
        "Agent: Thank you, Mr {Win>Nguyen}, one moment.",
        "Agent: Can I take your surname, please?\nCustomer: {Win>Nguyen}.",
        "Customer: Hello?\nAgent: Hello, {Shivon>Siobhan}.",
        "Customer: Hello?\nAgent: Is that {Shivon>Siobhan}?",
        "Customer: My name is Ann Nguyen.\nAgent: I have found the {Win>Nguyen} booking.",
        "Agent: It was sent to {[name]>Nguyen} on Monday.",
        "Agent: It was sent to {Win>[social security number]} on Monday.",
        "Agent: That is {fifty>fifteen} {dollar>dollars} in {match>March}.",
        "Agent: I {could>would} check both {invoice>invoices}.",
        "Agent: Your reference is {AB>AB12345}.",
        "Agent: Welcome to {fernway>Fernway}{.>!}",
    ],
)
def test_customers_names_masked_words_and_ordinary_words_never_join(transcript):
    assert learned(*[transcript] * 8) == []


def test_a_neighbour_joins_a_name_only_if_it_recurs():
    calls = [
        f"Agent: I work for {{Firmway>Fernway}} {place}." for place in ("Leeds", "Hull", "Ely")
    ]
    assert learned(*calls) == ["Fernway"]


def test_one_customer_of_the_same_name_does_not_keep_a_company_out_for_ever():
    company, customer = "Agent: We are {Hopper>Harper} Valley.", "Customer: I'm {Hopper>Harper}."
    assert learned(*[company] * 3, customer) == []
    assert learned(*[company] * 5, customer) == ["Harper Valley"]


def test_nothing_is_learned_in_a_language_whose_names_cannot_be_found():
    assert learned(*["Customer: Nazywam się {Nowy>Nowak}."] * 5, language="pl") == []
