"""Recorded prompts: the menu and the queue, announcements on hold, a survey at the end.

An agent may say "press one" too, or greet in a prompt's words, so the voice must also be nobody's
who takes part in the call. Once someone has spoken in person, it must differ by more.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf

from ml.speech.frames import Stretch
from ml.speech.speakers.role_cues import IN_PERSON, NOTICE_CUE, QUEUE_CUE, is_prompt, plain
from ml.speech.speakers.roles import agent_lean
from ml.speech.speakers.voices import ANOTHER, Voices, turns_of
from ml.speech.utterances import ends_sentence
from ml.speech.windows import Phrase

# After this many words with no prompt's wording among them, people are talking.
_MOST_PLAIN_WORDS = 45
_FEW_WORDS = 5
# Seconds between a prompt and the music that it belongs to.
_BESIDE = 2.5
# What a piece's place is worth against its sound, in log odds.
_PLACE = 4.0


def find_prompts(
    pieces: Sequence[Phrase],
    voices: Voices,
    music: Sequence[Stretch],
    known: Collection[str],
    *,
    other_side: Sequence[Phrase] | None,
) -> set[Phrase]:
    """The recorded pieces of one channel. `other_side` is None if both parties are on this one."""
    sentences = _sentences(pieces)
    cued = {piece for piece, text in sentences.items() if is_prompt(text)}
    begins = _conversation_begins(pieces, other_side or (), cued)
    greeting = next((turn for turn in turns_of(pieces) if turn[-1].end > begins), [])
    heard_before = {piece for piece, text in sentences.items() if text in known} - {*greeting}
    likely = cued | heard_before
    likely -= _said_in_person(sentences, likely, begins, voices, other_side)
    found = _opening(pieces, likely, begins, voices, is_mix=other_side is None)

    rest = [piece for piece in pieces if piece not in found]
    suspects = []
    for turn in turns_of(rest):
        before = any(tune.start < turn[0].start < tune.end + _BESIDE for tune in music)
        after = any(tune.start - _BESIDE < turn[-1].end < tune.end for tune in music)
        is_early = turn[0].start < begins < inf
        if before or after:
            found |= {p for p in turn if p in heard_before or QUEUE_CUE.search(sentences[p])}
        opens = turn[0] is rest[0] and all(p.start > turn[-1].end for p in (other_side or ())[:1])
        if after and (before or (opens and turn[-1].end < begins < inf)):
            is_agent_like = turn[0].start > begins and _may_be_checking_in(turn)
            suspects.append((turn, turn, ANOTHER if is_agent_like else ANOTHER / 2))
        elif seeds := [
            piece
            for piece in turn
            if piece in cued
            or (is_early and piece.start < begins and NOTICE_CUE.search(sentences[piece]))
        ]:
            suspects.append((turn, seeds, ANOTHER / 2 if before or after else ANOTHER))
    if suspects:
        doubted = {piece for _, seeds, _ in suspects for piece in seeds}
        spoken = [piece for piece in rest if piece not in doubted]
        people = voices.groups(spoken) if other_side is None else [spoken]
        for turn, seeds, apart in suspects:
            found.update(_in_another_voice(turn, seeds, people, voices, apart))
    return found


def _sentences(pieces: Sequence[Phrase]) -> dict[Phrase, str]:
    """The whole sentence that each piece is a part of."""
    found: dict[Phrase, str] = {}
    for turn in turns_of(pieces):
        parts: list[Phrase] = []
        for piece in turn:
            parts.append(piece)
            if ends_sentence(piece.words[-1]) or piece is turn[-1]:
                found |= dict.fromkeys(parts, plain(" ".join(part.text for part in parts)))
                parts = []
    return found


def _conversation_begins(
    pieces: Sequence[Phrase], other_side: Sequence[Phrase], cued: Collection[Phrase]
) -> float:
    """When someone first gives their name or offers help, and does not go on like a menu."""

    def in_person(side: Sequence[Phrase], counts: Callable[[Phrase], bool]) -> Iterator[float]:
        sentences = _sentences(side)
        for turn in turns_of(side):
            for at, piece in enumerate(turn):
                is_menu = any(later in cued for later in turn[at : at + 4])
                if IN_PERSON.search(sentences[piece]) and not is_menu and counts(piece):
                    yield piece.start

    own = in_person(pieces, lambda _: True)
    # A caller gives their name to a machine too.
    others = in_person(other_side, lambda piece: agent_lean(piece.text) > 0)
    return min(next(own, inf), next(others, inf))


def _said_in_person(
    sentences: dict[Phrase, str],
    likely: set[Phrase],
    begins: float,
    voices: Voices,
    other_side: Sequence[Phrase] | None,
) -> set[Phrase]:
    """The early pieces that read like prompts, but whose voice goes on to hold the conversation."""
    early = [piece for piece in sentences if piece in likely and piece.start < begins]
    spoken = [piece for piece in sentences if piece not in likely]
    # In a call that reaches nobody, the rest is recorded too.
    if not early or _words([*spoken, *(other_side or ())]) < 2 * _words(early):
        return set()
    later = [piece for piece in spoken if piece.start >= begins] or spoken[len(spoken) // 3 :]
    people = voices.groups(later) if other_side is None else [later]
    # Without a greeting, nothing but the voice says where the prompts end.
    apart = ANOTHER / 2 if begins < inf else ANOTHER
    return {
        piece
        for turn in turns_of(early)
        if later
        and not any(QUEUE_CUE.search(sentences[piece]) for piece in turn)
        and min(voices.distance(turn, person) for person in people) < apart
        for piece in turn
    }


def _may_be_checking_in(turn: Sequence[Phrase]) -> bool:
    """An agent who comes back during a hold is brief or says "I". An announcement is neither."""
    said = plain(" ".join(piece.text for piece in turn)).split()
    return len(said) <= _FEW_WORDS or not {"i", "i'm", "i'll", "i've", "me"}.isdisjoint(said)


def _words(pieces: Sequence[Phrase]) -> int:
    return sum(len(piece.words) for piece in pieces)


def _opening(
    pieces: Sequence[Phrase], cued: set[Phrase], begins: float, voices: Voices, *, is_mix: bool
) -> set[Phrase]:
    early = list(takewhile(lambda piece: piece.start < begins, pieces))
    count = words = 0
    for at, piece in enumerate(early, 1):
        words = 0 if piece in cued else words + len(piece.words)
        if words > _MOST_PLAIN_WORDS or (begins == inf and is_mix and agent_lean(piece.text) < -1):
            break
        count = at if piece in cued else count
    if not count:
        return set()
    # The prompts may go on, and the agent may have begun. The longest pause parts them.
    last = len(early) if begins < inf else min(count + 3, len(pieces))
    pauses = [b.start - a.end for a, b in pairwise(pieces[count - 1 : last + 1])]
    cut = count + pauses.index(max(pauses)) if pauses else count
    seeds = [piece for piece in pieces[:count] if piece in cued]
    people = pieces[max(last, cut) :] or pieces[cut:]
    if not people:
        return set(pieces)
    leans = voices.leans(pieces[:last], seeds, people)
    return {
        piece
        for at, (piece, lean) in enumerate(zip(pieces, leans, strict=False))
        if (at < count and (piece in cued or not is_mix))
        or lean + (_PLACE if at < cut else -_PLACE) > 0
    }


def _in_another_voice(
    turn: list[Phrase],
    seeds: list[Phrase],
    people: list[list[Phrase]],
    voices: Voices,
    apart: float,
) -> list[Phrase]:
    """The pieces of a turn that sound like its seeds, if those sound like none of the people."""
    distances = [voices.distance(seeds, person) for person in people]
    if min(distances, default=0) < apart:
        return []
    leans = voices.leans(turn, seeds, people[distances.index(min(distances))])
    return [piece for piece, lean in zip(turn, leans, strict=True) if piece in seeds or lean > 0]
