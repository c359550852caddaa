"""Numbers measured on a call, for rules and for the ranker."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from ml.dialogue import RECORDED, SECOND_AGENT, Dialogue, Speaker, Utterance
from ml.speech.speakers.role_cues import BRIEFED_CUE, plain
from ml.text.words import FILLER

# The tags that announce a silence: the agent's "one moment", and the customer's "let me find it".
HOLD_TAG = "hold"
CUSTOMER_PAUSE_TAG = "customer_pause"

# A shorter gap is the ordinary rhythm of talk.
MIN_SILENCE = 3.0
MIN_INTERRUPTION = 1.0
# "Okay, sure" neither takes the floor nor ends a hold.
MAX_ASIDE_WORDS = 3
# An announcement is forgotten after this many words of talk.
MAX_WORDS_BEFORE_WAIT = 40


@dataclass(frozen=True, slots=True)
class Metric:
    title: str
    unit: Literal["s", "%", "a minute", ""]
    # Follows the number in a note: "11 s" "of dead air".
    noun: str
    needs_times: bool = True

    def describe(self, value: float) -> str:
        number = f"{value:.0f}" if value >= 10 else f"{round(value, 1):g}"
        unit = {"s": " s", "%": "%"}.get(self.unit, "")
        return f"{number}{unit} {self.noun}"


METRICS = {
    "duration": Metric("Length of the call", "s", "long"),
    "longest_silence": Metric("Longest silence", "s", "of silence"),
    "total_silence": Metric("Total silence", "s", "of silence in all"),
    "longest_dead_air": Metric("Longest unannounced silence", "s", "of dead air"),
    "total_dead_air": Metric("Total unannounced silence", "s", "of dead air in all"),
    "longest_hold": Metric("Longest hold", "s", "on hold"),
    "total_hold": Metric("Total time on hold", "s", "on hold in all"),
    "talk_over": Metric("Time both spoke at once", "s", "of talk-over"),
    "interruptions": Metric("Interruptions by the agent", "", "interruptions"),
    "longest_monologue": Metric("Agent's longest turn", "s", "without a reply"),
    "agent_rate": Metric("Agent's speaking rate", "a minute", "words a minute"),
    "customer_rate": Metric("Customer's speaking rate", "a minute", "customer words a minute"),
    "talk_share": Metric("Agent's share of the words", "%", "of the talking", False),
    "agent_hesitations": Metric("Agent's hesitations", "", "hesitations", False),
    "customer_hesitations": Metric("Customer's hesitations", "", "customer hesitations", False),
    "turns": Metric("Turns", "", "turns", False),
    "cut_off": Metric("Ended in mid-conversation (1 or 0)", "", "sudden ending", False),
    "warm_transfer": Metric("Handed over with a briefing (1 or 0)", "", "warm transfer", False),
    "cold_transfer": Metric("Handed over without a briefing (1 or 0)", "", "cold transfer", False),
}
NEED_HOLD_TAG = frozenset({"longest_dead_air", "total_dead_air", "longest_hold", "total_hold"})

Stretch = tuple[float, float]


@dataclass(slots=True)
class Measurements:
    """A call's metrics, those that could be measured, and where each "longest" one was."""

    values: dict[str, float] = field(default_factory=dict)
    stretches: dict[str, Stretch] = field(default_factory=dict)

    def add_longest(self, key: str, stretches: Sequence[Stretch]) -> None:
        self.values[key] = 0.0
        if stretches:
            start, end = self.stretches[key] = max(stretches, key=lambda s: s[1] - s[0])
            self.values[key] = round(end - start, 3)

    def add_waits(self, name: str, stretches: Sequence[Stretch]) -> None:
        self.add_longest(f"longest_{name}", stretches)
        lengths = (end - start for start, end in stretches)
        self.values[f"total_{name}"] = round(sum(s for s in lengths if s >= MIN_SILENCE), 3)


class _Timed(NamedTuple):
    position: int
    speaker: Speaker
    start: float
    end: float
    words: int


def measure(
    dialogue: Dialogue, holds: Collection[int] = (), customer_pauses: Collection[int] = ()
) -> Measurements:
    """Measure a call's metrics, as far as its speakers and times allow.

    `holds` and `customer_pauses` are the indices of the utterances that announce a wait.
    """
    found = Measurements()
    said = [u for u in dialogue.utterances if u.speaker != Speaker.OTHER and not u.doubtful]
    speakers = {u.speaker for u in said}
    two_sided = {Speaker.AGENT, Speaker.CUSTOMER} <= speakers
    if dialogue.duration is not None:
        found.values["duration"] = dialogue.duration
    if said:
        _count_words(found, said, two_sided)
    if two_sided:
        _measure_transfer(found, dialogue.utterances)
    timed = [
        _Timed(n, u.speaker, u.start, u.end, len(u.text.split()))
        for n, u in enumerate(dialogue.utterances)
        if u.start is not None and u.end is not None
    ]
    if not said or len(timed) < len(dialogue.utterances):
        return found
    found.values.setdefault("duration", max(one.end for one in timed))
    certain = [one for one in timed if not dialogue.utterances[one.position].doubtful]
    _measure_rates(found, certain)
    # With one side missing, a silence may be the other side talking.
    if two_sided or Speaker.UNKNOWN in speakers:
        recorded = [one for one in timed if dialogue.utterances[one.position].voice == RECORDED]
        talk = _agents_time(timed, certain, {one.position for one in recorded})
        _measure_silences(found, talk, recorded, holds, customer_pauses)
    if two_sided:
        _measure_turn_taking(found, certain)
    return found


def _count_words(found: Measurements, said: list[Utterance], two_sided: bool) -> None:
    counts = {}
    for speaker in (Speaker.AGENT, Speaker.CUSTOMER):
        words = " ".join(u.text for u in said if u.speaker == speaker).lower().split()
        counts[speaker] = len(words)
        if words:
            hesitations = sum(bool(FILLER.fullmatch(word.strip(".,?!…-"))) for word in words)
            found.values[f"{speaker}_hesitations"] = hesitations
    found.values["cut_off"] = two_sided and _ends_abruptly(said)
    if two_sided:
        found.values["talk_share"] = 100 * counts[Speaker.AGENT] / (sum(counts.values()) or 1)
        found.values["turns"] = sum(1 for _ in groupby(u.speaker for u in said))
    found.values = {key: float(value) for key, value in found.values.items()}


def _ends_abruptly(said: list[Utterance]) -> bool:
    """Whether the last sentence broke off, or the agent's last question was never answered."""
    last = said[-1]
    text = last.text.rstrip()
    if last.speaker == Speaker.AGENT and text.endswith("?") and len(text.split()) > MAX_ASIDE_WORDS:
        return True
    return text.endswith(("-", "–", "—", "…", "..."))


def _measure_transfer(found: Measurements, lines: Sequence[Utterance]) -> None:
    """A transfer is warm if the first agent stays to introduce the second, or has briefed them."""
    first = next(line.voice.casefold() for line in lines if line.speaker == Speaker.AGENT)
    own = [n for n, line in enumerate(lines) if line.speaker == Speaker.AGENT]
    # A transcript may name both as agents.
    named = {n for n in own if first and lines[n].voice.casefold() not in ("", first)}
    second = [n for n, line in enumerate(lines) if line.voice == SECOND_AGENT or n in named]
    # Once the customer has explained again, "I understand that you" shows nothing.
    explains = (
        n
        for n, line in enumerate(lines)
        if second
        and n > second[0]
        and line.speaker == Speaker.CUSTOMER
        and len(line.text.split()) > 2 * MAX_ASIDE_WORDS
    )
    until = next(explains, len(lines))
    is_warm = bool(second) and (
        any(n > second[0] and n not in named for n in own)
        or any(BRIEFED_CUE.search(plain(lines[n].text)) for n in second if n < until)
    )
    found.values["warm_transfer"] = float(is_warm)
    found.values["cold_transfer"] = float(bool(second) and not is_warm)


def _agents_time(timed: list[_Timed], certain: list[_Timed], recorded: set[int]) -> list[_Timed]:
    """The talk from the first word to the last, less a menu's time and a second agent's."""
    parties = [one.position for one in certain if one.speaker != Speaker.OTHER]
    agents = [one.position for one in certain if one.speaker == Speaker.AGENT] or parties
    others = [one.position for one in timed if one.speaker == Speaker.OTHER]
    first = agents[0] if others and others[0] < agents[0] else parties[0]
    is_handed_over = any(at > agents[-1] and at not in recorded for at in others)
    last = agents[-1] if is_handed_over else parties[-1]
    return [one for one in timed[first : last + 1] if one.position not in recorded]


def _measure_rates(found: Measurements, timed: list[_Timed]) -> None:
    for speaker in (Speaker.AGENT, Speaker.CUSTOMER):
        own = [one for one in timed if one.speaker == speaker]
        if (seconds := sum(one.end - one.start for one in own)) > 0:
            found.values[f"{speaker}_rate"] = 60 * sum(one.words for one in own) / seconds


def _measure_silences(
    found: Measurements,
    timed: list[_Timed],
    recorded: list[_Timed],
    holds: Collection[int],
    pauses: Collection[int],
) -> None:
    silences: list[Stretch] = []
    dead_air: list[Stretch] = []
    held: dict[int, Stretch] = {}
    for silence, announcement in _silences(timed, {*holds, *pauses}):
        played = sum(max(min(r.end, silence[1]) - max(r.start, silence[0]), 0) for r in recorded)
        if played >= (silence[1] - silence[0]) / 2:
            # Music is a hold, announced or not. It lasts until the agent next speaks.
            agents = (t for t in timed if t.speaker == Speaker.AGENT and t.start <= silence[0])
            began = max((t.position for t in agents), default=-1)
            held[began] = (held.get(began, silence)[0], silence[1])
            continue
        silences.append(silence)
        if announcement is None:
            dead_air.append(silence)
        elif announcement in holds and silence[1] - silence[0] >= MIN_SILENCE:
            # A "hello?" into the wait does not start the clock again; a new announcement does.
            held[announcement] = (held.get(announcement, silence)[0], silence[1])
    found.add_waits("silence", silences)
    found.add_waits("dead_air", dead_air)
    found.add_waits("hold", list(held.values()))


def _silences(timed: list[_Timed], announcements: set[int]) -> Iterator[tuple[Stretch, int | None]]:
    """Each gap in the sound, with the utterance that announced it, if one did."""
    latest = timed[0]
    announcer: _Timed | None = None
    waited, words, is_away = False, 0, False
    for one in timed:
        # Waiting for a menu or a colleague is not this agent's silence.
        if one.start > latest.end and not is_away and one.speaker != Speaker.OTHER:
            yield (latest.end, one.start), announcer.position if announcer else None
            waited |= one.start - latest.end >= MIN_SILENCE
        if one.speaker != Speaker.CUSTOMER:
            is_away = one.speaker == Speaker.OTHER
        if one.position in announcements:
            announcer, waited, words = one, False, 0
        elif announcer:
            words += one.words
            back = waited and one.speaker == announcer.speaker and one.words > MAX_ASIDE_WORDS
            if back or words > MAX_WORDS_BEFORE_WAIT:
                announcer = None
        if one.end > latest.end:
            latest = one


def _measure_turn_taking(found: Measurements, timed: list[_Timed]) -> None:
    parties = [one for one in timed if one.speaker in (Speaker.AGENT, Speaker.CUSTOMER)]
    speaking_until = {Speaker.AGENT: 0.0, Speaker.CUSTOMER: 0.0}
    customer: _Timed | None = None
    talk_over, interruptions = 0.0, 0
    for one in parties:
        other = Speaker.AGENT if one.speaker == Speaker.CUSTOMER else Speaker.CUSTOMER
        own_end = speaking_until[one.speaker]
        overlap = max(0.0, min(one.end, speaking_until[other]) - max(one.start, own_end))
        talk_over += overlap
        speaking_until[one.speaker] = max(own_end, one.end)
        if one.speaker == Speaker.CUSTOMER:
            customer = one
        elif customer and overlap >= MIN_INTERRUPTION:
            had_the_floor = customer.start >= own_end and one.start - customer.start >= 0.5
            interruptions += had_the_floor and min(one.words, customer.words) > MAX_ASIDE_WORDS
    found.values["talk_over"] = round(talk_over, 3)
    found.values["interruptions"] = float(interruptions)
    found.add_longest("longest_monologue", list(_monologues(parties)))


def _monologues(parties: list[_Timed]) -> Iterator[Stretch]:
    stretch: Stretch | None = None
    for one in parties:
        if one.speaker == Speaker.AGENT:
            goes_on = stretch and one.start - stretch[1] < MIN_SILENCE
            stretch = (stretch[0] if stretch and goes_on else one.start, one.end)
            yield stretch
        elif one.words > MAX_ASIDE_WORDS:
            stretch = None
