import pytest

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.speakers.roles import assign_roles

AGENT = "Thanks for calling. Could I have your account number? Is there anything else I can do?"
CUSTOMER = "Hi, I was charged twice and I'd like my money back."
HELLO = "My name is Dana, how can I help you?"
MENU = "Your call is important to us. For sales, press one. For billing, press two."


def roles(*lines):
    utterances = tuple(
        Utterance(voice, text)
        if isinstance(voice, Speaker)
        else Utterance(Speaker.UNKNOWN, text, voice=voice)
        for voice, text in lines
    )
    return [utterance.speaker for utterance in assign_roles(Dialogue(utterances)).utterances]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([("a", AGENT), ("b", CUSTOMER)], "agent customer"),
        ([("a", CUSTOMER), ("b", AGENT)], "customer agent"),
        (
            [
                ("a", "Hello?"),
                ("b", "Hi, I'm calling from Fernway about your order."),
                ("a", "Oh."),
            ],
            "customer agent customer",
        ),
        (
            [("a", "Necesito ayuda con mi factura."), ("b", "Gracias por llamar. ¿Su nombre?")],
            "customer agent",
        ),
        ([("a", AGENT)], "agent"),
        ([("a", CUSTOMER)], "customer"),
        ([("a", MENU), ("b", CUSTOMER), ("c", AGENT)], "other customer agent"),
        ([("a", MENU), ("b", CUSTOMER)], "other customer"),
        ([("a", AGENT), ("b", CUSTOMER), ("c", "Mm.")], "agent customer unknown"),
        ([("a", AGENT), ("b", CUSTOMER), ("c", AGENT + " Sir?")], "agent customer agent"),
        ([("a", "For billing, press two."), ("a", HELLO), ("b", CUSTOMER)], "other agent customer"),
        ([("a", HELLO), ("b", CUSTOMER), ("a", "Press one on it.")], "agent customer agent"),
        (
            [
                (Speaker.AGENT, "For billing, press two."),
                (Speaker.AGENT, "What now?"),
                (Speaker.CUSTOMER, "It will not start."),
                (Speaker.AGENT, "Just press the star key, you fool."),
                (Speaker.CUSTOMER, "My name is Sam, not fool."),
            ],
            "other agent customer agent customer",
        ),
        ([(Speaker.CUSTOMER, "I press one and it dies."), ("a", HELLO)], "customer agent"),
        ([(Speaker.AGENT, "Hello."), ("Pat", "Hello.")], "agent customer"),
        ([("Pat", "Hello."), (Speaker.CUSTOMER, "Hello.")], "agent customer"),
    ],
)
def test_roles_come_from_the_words_not_the_order(lines, expected):
    assert roles(*lines) == expected.split()


@pytest.mark.parametrize(
    "lines",
    [
        [("a", "Nice weather."), ("b", "It is.")],
        [("a", AGENT), ("a", CUSTOMER)],
        [("a", AGENT), ("b", AGENT + " Sir?")],
        [("", AGENT), ("", CUSTOMER)],
    ],
    ids=["small talk", "two people as one voice", "two agents", "no voices"],
)
def test_speakers_stay_unknown_where_the_words_do_not_tell(lines):
    assert roles(*lines) == [Speaker.UNKNOWN] * 2


@pytest.mark.parametrize(
    ("left", "right", "agent_channel"),
    [
        (CUSTOMER, AGENT, "right"),
        (AGENT, CUSTOMER, "left"),
        ("Nice weather.", "Could I have your name?", "left"),
        ("I'm calling from Fernway about your order.", "Thanks for calling. " + HELLO, "left"),
        (
            "I need to see the bill. I want to end my shift. That's it.",
            "Are you serious? What's your name? Your firm said they would give you my file, sir.",
            "left",
        ),
        ("I'm calling about my offer.", "Thanks for calling me back. Do you have it?", "left"),
    ],
    ids=[
        "swapped",
        "as stated",
        "too little to go on",
        "an agent rings a business",
        "a quarrel",
        "a call back",
    ],
)
def test_only_plain_words_overrule_the_stated_channel(left, right, agent_channel):
    lines = (
        Utterance(Speaker.AGENT, left, voice="left"),
        Utterance(Speaker.CUSTOMER, right, voice="right"),
    )
    assert assign_roles(Dialogue(lines)).agent_channel == agent_channel
