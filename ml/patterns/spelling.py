"""All that one speaker said, spelt in a rubric's alphabet: once as written, once forgivingly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from ml.dialogue import Span, Speaker, Utterance
from ml.patterns.alphabet import BREAKS, SEAM, SKIPPABLE, YIELD, Alphabet
from ml.text import word_classes as classes
from ml.text.words import COMMA, STOP, tokenise

# A sentence does not carry on after a longer pause, or after a longer reply.
MAX_PAUSE = 4.0
MAX_ASIDE_WORDS = 3
# Bounds how far a match can run, and so the work of one search.
MAX_SKIPPED = 8
# Without capitals to go by, a word that ends so is no name.
_COMMON_ENDINGS = ("ing", "ed", "ly", "ous", "ful", "ble", "tion", "ive", "less")


class Heard(NamedTuple):
    word: str
    utterance: int = -1
    start: int = 0
    end: int = 0
    may_be_proper: bool = False
    # How many recognition slips it takes to read the word so.
    slips: float = 0


_FULL_STOP = Heard(STOP)
# Ends an utterance whose sentence may go on in the next, though it was written with a stop.
_DOUBTFUL_STOP = Heard(STOP)


@dataclass(frozen=True, slots=True)
class Spelling:
    heard: list[Heard]
    letters: bytes

    def spans(self, first: int, last: int) -> tuple[Span, ...]:
        words = (heard for heard in self.heard[first : last + 1] if heard.word not in BREAKS)
        runs = (list(run) for _, run in groupby(words, key=lambda heard: heard.utterance))
        return tuple(Span(run[0].utterance, run[0].start, run[-1].end) for run in runs)

    def is_negated(self, first: int) -> bool:
        """Whether a negator earlier in the clause reaches the phrase that starts here."""
        utterance = self.heard[first].utterance
        earlier = reversed(self.heard[max(first - 6, 0) : first])
        before = [heard.word if heard.utterance == utterance else STOP for heard in earlier]
        if before and before[0] in classes.BELIEFS:
            del before[0]
        elif self.heard[first].word in classes.CLAUSE_OPENERS:
            return False
        for word, previous in pairwise([*before, STOP]):
            if word not in classes.TRANSPARENT:
                weakly = word in classes.WEAK_NEGATORS and word == before[0]
                return (weakly or word in classes.NEGATORS) and previous not in classes.ASIDES
        return False


def spell(
    utterances: Sequence[Utterance], speaker: Speaker, alphabet: Alphabet
) -> tuple[Spelling, Spelling]:
    written = list(_as_written(utterances, speaker))
    forgiven = list(_forgiven(written, alphabet))
    return _spelt(written, alphabet), _spelt(forgiven, alphabet)


def _spelt(heard: list[Heard], alphabet: Alphabet) -> Spelling:
    letters = [alphabet.letter(one.word, one.may_be_proper) for one in heard]
    skipped = 0
    for at, one in enumerate(heard):
        skipped = skipped + 1 if one.word in SKIPPABLE or one.word == STOP else 0
        if skipped > MAX_SKIPPED and skipped % MAX_SKIPPED == 1:
            letters[at] = alphabet.letter("", False)
    return Spelling(heard, "".join(letters).encode())


def _as_written(utterances: Sequence[Utterance], speaker: Speaker) -> Iterator[Heard]:
    own = [n for n, u in enumerate(utterances) if u.speaker == speaker and not u.doubtful]
    yield _FULL_STOP
    for index, following in zip(own, [*own[1:], None], strict=False):
        text = utterances[index].text
        tokens = tokenise(text)
        uncased = text.islower() or text.isupper()
        closed = False
        while tokens and tokens[-1].word in (STOP, COMMA):
            closed |= tokens.pop().word == STOP
        for word, start, end in tokens:
            proper = not word.endswith(_COMMON_ENDINGS) if uncased else text[start].isupper()
            yield Heard(word, index, start, end, proper)
        if following is None or not _carries_on(utterances, index, following):
            yield _FULL_STOP
        else:
            yield _DOUBTFUL_STOP if closed else Heard(SEAM)
        if following != index + 1:
            yield Heard(YIELD)


def _carries_on(utterances: Sequence[Utterance], index: int, following: int) -> bool:
    end, start = utterances[index].end, utterances[following].start
    if end is not None and start is not None:
        if start - end > MAX_PAUSE:
            return False
        if start - end < 1:
            return True
    between = utterances[index + 1 : following]
    return sum(len(u.text.split()) for u in between) <= MAX_ASIDE_WORDS


def _forgiven(written: list[Heard], alphabet: Alphabet) -> Iterator[Heard]:
    """Mend each word that fits no phrase where it stands, if a near one would."""
    pairs = alphabet.pairs
    before = STOP
    joined = False
    for one, following in pairwise([*written, _FULL_STOP]):
        word, after = one.word, following.word
        mended: Sequence[Heard] = (one,)
        if joined:
            joined = False
            continue
        if one is _DOUBTFUL_STOP:
            mended = (Heard(SEAM, slips=0.5),)
        elif word in BREAKS or (word, after) in pairs:
            pass
        elif word + after in alphabet.words and one.utterance == following.utterance:
            mended, joined = (one._replace(word=word + after, end=following.end),), True
        elif (before, word) not in pairs:
            mended = _mended(one, before, after, alphabet)
        yield from mended
        before = mended[-1].word


def _mended(one: Heard, before: str, after: str, alphabet: Alphabet) -> Sequence[Heard]:
    word, pairs = one.word, alphabet.pairs
    fits = {
        near: fit
        for near in alphabet.near_misses(word)
        if (fit := ((before, near) in pairs) + ((near, after) in pairs))
    }
    if fits:
        return (one._replace(word=max(fits, key=fits.__getitem__), slips=1),)
    if halves := alphabet.run_together.get(word):
        return [one._replace(word=half, slips=0.5) for half in halves]
    return (one,)
