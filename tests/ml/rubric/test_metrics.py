from dataclasses import replace

import pytest

from ml.rubric.metrics import METRICS, measure
from tests.ml.rubric.samples import call


def test_a_timed_call_gives_every_metric():
    dialogue = call(
        "A 10-14: Um, hello, how can I help you today?",
        "C 14-20: Well, uh, my line keeps dropping out.",
        "A 18-22: Have you tried the other socket?",
        "C 27-28: No.",
        duration=60,
    )
    found = measure(dialogue)
    assert found.values == {
        "duration": 60,
        "longest_silence": 5,
        "total_silence": 5,
        "longest_dead_air": 5,
        "total_dead_air": 5,
        "longest_hold": 0,
        "total_hold": 0,
        "talk_over": 2,
        "interruptions": 1,
        "longest_monologue": 4,
        "agent_rate": 105,
        "customer_rate": 60 * 8 / 7,
        "talk_share": 100 * 14 / 22,
        "agent_hesitations": 1,
        "customer_hesitations": 1,
        "turns": 4,
        "cut_off": 0,
        "warm_transfer": 0,
        "cold_transfer": 0,
    }
    assert found.values.keys() == METRICS.keys()
    assert found.stretches["longest_silence"] == (22, 27)


def test_untimed_text_gives_only_counts():
    values = measure(call("A: Hello there.", "C: Hi.")).values
    assert values.keys() == {key for key, metric in METRICS.items() if not metric.needs_times}


def test_a_nod_is_no_interruption_and_opens_no_gap():
    values = measure(
        call("C 0-20: A long story of mine.", "A 2-4: Mm hm.", "A 21-22: I see.")
    ).values
    assert (values["interruptions"], values["longest_silence"]) == (0, 1)


def test_a_hold_runs_through_the_customers_hello_and_ends_when_the_agent_is_back():
    dialogue = call(
        "A 0-2: Please hold.",
        "C 2-3: Sure.",
        "C 80-81: Hello?",
        "A 150-153: Right, I have the answer now.",
        "A 165-166: Yes.",
    )
    values = measure(dialogue, holds={0}).values
    assert (values["longest_hold"], values["longest_dead_air"]) == (147, 12)


def test_waiting_for_a_menu_or_a_colleague_is_not_silence():
    dialogue = call("O 0-5: Press one.", "A 60-62: Hello.", "C 62-63: Hi.", "O 200-202: Billing.")
    assert measure(dialogue).values["longest_silence"] == 0


def test_silence_is_not_measured_with_one_side_missing():
    assert "longest_silence" not in measure(call("A 0-2: Hello.", "A 40-42: I see.")).values


def with_voices(dialogue, **voices):
    lines = (
        replace(line, voice=next((v.replace("_", " ") for v, at in voices.items() if n in at), ""))
        for n, line in enumerate(dialogue.utterances)
    )
    return replace(dialogue, utterances=tuple(lines))


def test_the_agents_time_starts_with_the_agent():
    dialogue = call(
        "O 0-5: Say why.", "C 6-7: Bills.", "C 50-51: Hello?", "A 90-92: Hello.", "C 93-94: Hi."
    )
    values = measure(with_voices(dialogue, recording=[0])).values
    assert (values["longest_dead_air"], values["longest_hold"]) == (1, 0)


def test_music_is_a_hold_though_nobody_announced_it():
    dialogue = call(
        "C 0-2: Where is it?",
        "A 3-4: Right.",
        "O 5-60: [music]",
        "O 60-64: Your call is important.",
        "C 65-66: Hello?",
        "O 66-140: [music]",
        "A 141-143: Found it.",
    )
    values = measure(with_voices(dialogue, recording=[2, 3, 5])).values
    assert (values["longest_hold"], values["longest_dead_air"]) == (137, 1)


@pytest.mark.parametrize(
    ("lines", "second", "expected"),
    [
        (["O: Billing, how can I help?", "C: Hello."], [2], (0, 1)),
        (["O: Dana has told me about your bill.", "C: Good."], [2], (1, 0)),
        (["O: Billing.", "A: Kim, I have Sam here about a bill.", "O: Thanks."], [2, 4], (1, 0)),
        (
            ["O: Hi.", "C: As I said, my bill is far too high.", "O: I understand you."],
            [2, 4],
            (0, 1),
        ),
        (["O: For billing, press two."], [], (0, 0)),
    ],
)
def test_a_transfer_is_warm_if_the_second_agent_is_briefed(lines, second, expected):
    dialogue = with_voices(call("C: My bill.", "A: One moment.", *lines), second_agent=second)
    values = measure(dialogue).values
    assert (values["warm_transfer"], values["cold_transfer"]) == expected


def test_a_second_agents_silence_is_not_the_firsts():
    dialogue = call(
        "C 0-2: Hi.",
        "A 3-4: Wait.",
        "C 5-6: Yes.",
        "C 40-41: Hello?",
        "O 50-51: Billing.",
        "C 52-53: Hi.",
        "C 90-91: Hello?",
    )
    assert measure(with_voices(dialogue, second_agent=[4])).values["longest_silence"] == 1
