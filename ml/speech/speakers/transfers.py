"""A second agent, who takes the call over.

A new voice is not enough: an agent who loses their temper sounds different too, and must not be
let off. The less the words and the music say of a handover, the more the voice must differ.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ml.speech.frames import Stretch
from ml.speech.speakers.role_cues import HANDOVER_CUE, IN_PERSON, new_name, own_names, plain
from ml.speech.speakers.roles import agent_lean
from ml.speech.speakers.voices import ANOTHER, Voices, turns_of
from ml.speech.windows import Phrase

# How far apart the voices must lie, by the number of cues: the first agent announces a transfer,
# the newcomer greets, and gives another name. With none there must at least be music.
_APART = (3 * ANOTHER, ANOTHER, ANOTHER / 2, ANOTHER / 4)
_SAME = ANOTHER / 2
_WAIT = 3.0
# Pieces before a handover in which it is announced, and after it in which the newcomer greets.
_ANNOUNCING, _GREETING = 10, 5
# Seconds of speech from which a voice can be known.
_LEAST_SPEECH = 2.0


class Handover(NamedTuple):
    """A place where a second agent may begin."""

    at: int
    # What is said first from there, and how far it must lie from the first agent's voice.
    greeting: list[Phrase]
    apart: float
    # Without a channel to go by, it could also be someone whom the customer passes the phone to.
    is_to_staff: bool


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
            return _not_by(first, pieces[handover.at :], [handover.greeting], voices)
    return []


def legs_of_mix(pieces: list[Phrase], voices: Voices, music: Sequence[Stretch]) -> Legs | None:
    """A mono call's pieces by speaker, if a third voice takes it over."""
    for handover in _handovers(pieces, music):
        greeting, later = handover.greeting, pieces[handover.at :]
        if not handover.is_to_staff:
            continue
        groups = sorted(voices.groups(pieces[: handover.at]), key=_lean)
        if len(groups) < 2 or _lean(groups[0]) == _lean(groups[1]):
            continue
        customer, agent = groups
        # A turn of the customer's and the agent's together would sound like neither.
        greeting = [p for p in greeting if voices.distance(customer, [p]) >= _SAME]
        if voices.distance(agent, greeting) < handover.apart:
            continue
        if voices.distance(customer, greeting) < ANOTHER:
            continue
        newer = _not_by(agent, later, [greeting, customer], voices)
        agent += set(later) - set(newer)
        # What the customer said before shows which of the later voices is theirs.
        groups = sorted(voices.groups(customer + newer), key=lambda g: len({*g} & {*customer}))
        if len(groups) < 2:
            return Legs(agent, customer, greeting, [p for p in newer if p not in greeting])
        second, theirs = (
            [piece for piece in newer if piece in group] for group in map(set, groups)
        )
        return Legs(agent, customer + theirs, second, [])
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
            own = _names(greeting)
            name = new_name(own, _names(pieces[:at]))
            # The first agent may well offer help again, once the caller is through security.
            greets = bool(introduces and (own or is_announced or after_music))
            cues = greets + (is_announced or (after_music and name > 0)) + name
            greets_as_staff = bool(introduces) and (after_music or _lean(greeting) > 0)
            yield Handover(at, greeting, _APART[max(cues, 0)], is_announced or greets_as_staff)


def _names(pieces: Sequence[Phrase]) -> list[str]:
    return own_names(" ".join(piece.text for piece in pieces))


def _greeting(pieces: Sequence[Phrase]) -> list[Phrase]:
    """The first turn, as far as a question, which someone else may answer at once."""
    turn, *later = turns_of(pieces)
    if later and len(turn[0].words) == len(turn) == 1 and later[0][0].start - turn[0].end < _WAIT:
        turn += later[0]  # After a "hello" that waits for an answer.
    asks = (at for at, p in enumerate(turn, 1) if p.text.endswith("?") and len(p.words) > 2)
    return turn[: next(asks, None)]


def _not_by(
    first: list[Phrase], later: list[Phrase], others: list[list[Phrase]], voices: Voices
) -> list[Phrase]:
    """The later pieces, less those in which the first agent is back and not one of the others."""
    leans = zip(*(voices.leans(later, first, other) for other in others), strict=True)
    alike = [piece for piece, own in zip(later, leans, strict=True) if min(own) > 0]
    back = {
        piece
        for turn in turns_of(piece for piece in alike if piece not in others[0])
        if _seconds(turn) >= 1 and voices.distance(first, turn) < _SAME
        for piece in turn
    }
    return [piece for piece in later if piece not in back]


def _lean(pieces: Sequence[Phrase]) -> int:
    return agent_lean(" ".join(piece.text for piece in pieces))


def _seconds(pieces: Sequence[Phrase]) -> float:
    return sum(piece.end - piece.start for piece in pieces)
