"""The names and terms that reviewers keep putting right, for Whisper's prompt.

Brunello et al. (section 5.1) give their recogniser a list of the service's own words. Here the list
comes from corrections, so it has to be kept clear of customers' names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ml.dialogue import Dialogue, Speaker
from ml.redaction.kinds import MASK
from ml.redaction.languages.glossaries import LANGUAGES
from ml.redaction.numbers.words import MONTHS, NUMBER_WORDS, ORDINALS
from ml.redaction.redact import redact
from ml.redaction.vocabulary import COMMON, UNITS
from ml.speech.tuning.corrections import WORD, Change, Corrected, plain_words

# In how many calls a word must have been corrected: with a capital, and without.
CALLS_FOR_A_NAME, CALLS_FOR_A_WORD = 3, 5
# A company's name is sometimes taken for a person's, but not in this share of its calls.
_PERSONAL_SHARE = 0.2
_LONGEST_TERM, _LONGEST_WORD, _MOST_DIGITS = 4, 30, 3
_ORDINARY = COMMON.union(UNITS, NUMBER_WORDS, ORDINALS, MONTHS)
_OPENING_LINES = 3
_OWN_INTRODUCTION = re.compile(r"(?i)\b(?:this is|name is|you['’]ve reached|through to)\b")
_GREETING = re.compile(r"(?i)^(?:hello|hi|good (?:morning|afternoon|evening)),")
_ASKING_WHO = re.compile(r"(?i)\bis (?:that|this)\b")


@dataclass(frozen=True, slots=True)
class Mention:
    """A word that a reviewer wrote in place of what was heard."""

    line: int
    word: str
    # With the capitalised words around it: "Harper Valley" for "Harper".
    phrase: str
    # It is a person's name somewhere in its call.
    is_personal: bool = False


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    # Those of its words that were corrected, in lower case, and the calls in which they were.
    words: frozenset[str]
    calls: frozenset[int]


def mentions_in(call: Corrected) -> list[Mention]:
    if call.dialogue.language[:2].lower() not in ("en", *LANGUAGES):
        return []  # Customers' names could not be told from other words.
    found = []
    for line, original in call.originals.items():
        text = call.dialogue.utterances[line].text
        # What was typed over a mask is the secret itself.
        if len(MASK.findall(original)) <= len(MASK.findall(text)):
            found += [(line, at) for change in call.changes(line) for at in _unusual(change, text)]
    if not found:
        return []
    words = {line: list(WORD.finditer(call.dialogue.utterances[line].text)) for line, _ in found}
    personal = _personal(call.dialogue, {_folded(words[line][at][0]) for line, at in found})
    return [
        Mention(
            line,
            word := _without_possessive(words[line][at][0]),
            _phrase_around(at, words[line], personal),
            _folded(word) in personal,
        )
        for line, at in found
    ]


def terms_from(mentions: Iterable[tuple[int, Mention]]) -> list[Term]:
    """The terms in these calls' mentions: names first, then those corrected in most calls."""
    by_word = defaultdict(list)
    for call, mention in mentions:
        by_word[_folded(mention.word)].append((call, mention))
    terms: list[Term] = []
    found = filter(None, map(_term_of, by_word.values()))
    for term in sorted(found, key=lambda term: (-len(term.text), term.text)):
        for at, longer in enumerate(terms):
            if f" {term.text} " in f" {longer.text} ":
                terms[at] = Term(longer.text, longer.words | term.words, longer.calls | term.calls)
                break
        else:
            terms.append(term)
    return sorted(terms, key=lambda term: (term.text.islower(), -len(term.calls), term.text))


def _term_of(mentions: Sequence[tuple[int, Mention]]) -> Term | None:
    personal = {call for call, mention in mentions if mention.is_personal}
    others = [(call, mention) for call, mention in mentions if call not in personal]
    calls = frozenset(call for call, _ in others)
    if len(personal) >= _PERSONAL_SHARE * len(personal | calls):
        return None
    [(word, _)] = Counter(mention.word for _, mention in others).most_common(1)
    if len(calls) < (CALLS_FOR_A_WORD if word.islower() else CALLS_FOR_A_NAME):
        return None
    phrases = Counter(phrase for _, phrase in {(call, each.phrase) for call, each in others})
    # Words that stood beside it in a single call may be anything.
    repeated = [phrase for phrase, count in phrases.items() if count > 1]
    text = min(repeated, key=lambda phrase: (-phrases[phrase], len(phrase), phrase), default=word)
    return Term(text, frozenset([_folded(word)]), calls)


def _unusual(change: Change, text: str) -> Iterator[int]:
    """Which of the words that were written in could be a name or a term."""
    said = plain_words(text)
    in_masks = {word for mask in MASK.findall(text) for word in plain_words(mask)}
    for at in change.said:
        word = _without_possessive(said[at])
        is_other_form = any(word in (f"{w}s", f"{w}ed") or w == f"{word}s" for w in change.heard)
        if _could_be_term(word) and not is_other_form and word not in in_masks:
            yield at


def _could_be_term(word: str) -> bool:
    plain = re.sub("['’]", "", word.casefold())
    return (
        1 < len(word) <= _LONGEST_WORD
        and any(map(str.isalpha, word))
        and sum(map(str.isdigit, word)) <= _MOST_DIGITS
        and not _ORDINARY.issuperset(plain.split("-"))
    )


def _phrase_around(at: int, words: Sequence[re.Match[str]], personal: Collection[str]) -> str:
    def joins(other: int, neighbour: int) -> bool:
        if not 0 <= other < len(words):
            return False
        word, (left, right) = _without_possessive(words[other][0]), sorted((other, neighbour))
        is_adjacent = words[left].end() + 1 == words[right].start()
        is_name = not word.islower() and _could_be_term(word)
        return is_adjacent and is_name and _folded(word) not in personal

    first = last = at
    while not words[at][0].islower() and last - first + 1 < _LONGEST_TERM:
        if joins(first - 1, first):
            first -= 1
        elif joins(last + 1, last):
            last += 1
        else:
            break
    return _without_possessive(" ".join(word[0] for word in words[first : last + 1]))


def _personal(dialogue: Dialogue, candidates: Collection[str]) -> set[str]:
    """The words that masking people's names would take from the call, but for the agent's own."""

    def capitalised(word: re.Match[str]) -> str:
        # Reviewers do not always bother with a capital, by which names are found.
        return word[0][0].upper() + word[0][1:] if _folded(word[0]) in candidates else word[0]

    lines, spoken = [], Counter[Speaker]()
    for line in dialogue.utterances:
        text = WORD.sub(capitalised, line.text)
        spoken[line.speaker] += 1
        if line.speaker is Speaker.AGENT:
            if not spoken[Speaker.CUSTOMER]:
                # "Good morning, Harper Valley" is how a phone is answered.
                text = _GREETING.sub("You have called the", text)
            if spoken[Speaker.AGENT] <= _OPENING_LINES:
                # "This is Harper Valley" names the company, or the agent.
                text = _OWN_INTRODUCTION.sub("you have called the", text)
            text = _ASKING_WHO.sub("am I speaking to", text)
        lines.append(replace(line, text=text, words=()))
    plain = replace(dialogue, utterances=tuple(lines))
    return set(_word_counts(plain) - _word_counts(redact(plain, names=True).dialogue))


def _word_counts(dialogue: Dialogue) -> Counter[str]:
    texts = (line.text for line in dialogue.utterances)
    return Counter(_folded(word) for text in texts for word in WORD.findall(text))


def _folded(word: str) -> str:
    """One form for "O'Brien", "o'brien's" and the same with a curly apostrophe."""
    return _without_possessive("".join(plain_words(word)))


def _without_possessive(word: str) -> str:
    return re.sub(r"['’]s$", "", word)
