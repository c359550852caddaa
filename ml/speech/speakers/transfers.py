"""A second agent, who takes the call over.

A new voice is not enough: an agent who loses their temper sounds different too, and must not be
let off. The less the words and the music say of a handover, the more the voice must differ.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ml.speech.frames import Stretch
from ml.speech.speakers.role_cues import HANDOVER_CUE, IN_PERSON, plain
from ml.speech.speakers.roles import agent_lean
from ml.speech.speakers.voices import ANOTHER, Voices, turns_of
from ml.speech.windows import Phrase

# How far apart the voices must lie after music alone, with one cue in the words, and with both.
_APART = (3 * ANOTHER, ANOTHER, ANOTHER / 2)
_WAIT = 3.0
# Pieces before a handover in which it is announced, and after it in which the newcomer greets.
_ANNOUNCING, _GREETING = 10, 4
# Seconds of speech from which a voice can be known.
_LEAST_SPEECH = 2.0


class Handover(NamedTuple):
    """A place where a second agent may begin."""

    at: int
    # What is said first from there, and how far it must lie from the first agent's voice.
    greeting: list[Phrase]
    apart: float
    is_announced: bool


class Legs(NamedTuple):
    agent: list[Phrase]
    customer: list[Phrase]
    second_agent: list[Phrase]
    # After the handover, where the two voices cannot be told apart.
    unknown: list[Phrase]


def second_agent(pieces: list[Phrase], voices: Voices, music: Sequence[Stretch]) -> list[Phrase]:
    """The pieces on the agent's channel that a later agent says."""
    for handover in _handovers(pieces, music):
        first = pieces[: handover.at]
        if voices.distance(first, handover.greeting) >= handover.apart:
            return _not_by(first, pieces[handover.at :], handover.greeting, voices)
    return []


def legs_of_mix(pieces: list[Phrase], voices: Voices, music: Sequence[Stretch]) -> Legs | None:
    """A mono call's pieces by speaker, if a third voice takes it over."""
    for handover in _handovers(pieces, music):
        greeting, later = handover.greeting, pieces[handover.at :]
        # Else it may be someone whom the customer has passed the phone to.
        if not (handover.is_announced or _lean(greeting) > 0):
            continue
        groups = sorted(voices.groups(pieces[: handover.at]), key=_lean)
        if len(groups) < 2 or _lean(groups[0]) == _lean(groups[1]):
            continue
        customer, agent = groups
        if voices.distance(agent, greeting) < handover.apart:
            continue
        if voices.distance(customer, greeting) < ANOTHER:
            continue
        # What the customer said before shows which of the later voices is theirs.
        groups = sorted(voices.groups(customer + later), key=lambda g: len({*g} & {*customer}))
        if len(groups) < 2:
            return Legs(agent, customer, greeting, later[len(greeting) :])
        agents = [piece for piece in later if piece in groups[0]]
        second = _not_by(agent, agents, greeting, voices)
        back = [piece for piece in agents if piece not in second]
        return Legs(agent + back, customer + [p for p in later if p in groups[1]], second, [])
    return None


def _handovers(pieces: Sequence[Phrase], music: Sequence[Stretch]) -> Iterator[Handover]:
    """The possible handovers, in order."""
    texts = [plain(piece.text) for piece in pieces]
    for at in range(1, len(pieces)):
        ended, starts = pieces[at - 1].end, pieces[at].start
        greeting = _greeting(pieces[at : at + _GREETING])
        words = " ".join(texts[at : at + len(greeting)])
        introduces = IN_PERSON.search(words)
        is_announced = bool(HANDOVER_CUE.search(" ".join(texts[max(at - _ANNOUNCING, 0) : at])))
        after_music = any(ended < (tune.start + tune.end) / 2 < starts for tune in music)
        # Without a wait, the newcomer starts with their name or with a "hello" before it.
        opens = introduces and len(words[: introduces.start()].split()) <= 2
        if not (opens or (starts - ended >= _WAIT and (introduces or is_announced or after_music))):
            continue
        if min(_seconds(pieces[:at]), 2 * _seconds(greeting)) >= _LEAST_SPEECH:
            yield Handover(at, greeting, _APART[bool(introduces) + is_announced], is_announced)


def _greeting(pieces: Sequence[Phrase]) -> list[Phrase]:
    """The first turn, as far as a question, which someone else may answer at once."""
    turn = turns_of(pieces)[0]
    asks = (at for at, p in enumerate(turn, 1) if p.text.endswith("?") and len(p.words) > 2)
    return turn[: next(asks, None)]


def _not_by(
    first: list[Phrase], later: list[Phrase], greeting: list[Phrase], voices: Voices
) -> list[Phrase]:
    """The later pieces, less the turns in which the first agent is back."""
    found = []
    for turn in turns_of(later):
        leans = voices.leans(turn, first, greeting)
        back = [piece for piece, lean in zip(turn, leans, strict=True) if lean > 0]
        is_back = _seconds(back) >= 1 and voices.distance(first, back) < _APART[-1]
        found += [piece for piece in turn if piece in greeting or not (is_back and piece in back)]
    return found


def _lean(pieces: Sequence[Phrase]) -> int:
    return agent_lean(" ".join(piece.text for piece in pieces))


def _seconds(pieces: Sequence[Phrase]) -> float:
    return sum(piece.end - piece.start for piece in pieces)
