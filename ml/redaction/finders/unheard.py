"""Speech that the recogniser could not make out, where it may hold a secret.

No rule can read it, yet a listener may, so it is masked and silenced for its place in the call.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ml.dialogue import NOT_UNDERSTOOD, Dialogue, Span
from ml.redaction.finders.answers import find_answers
from ml.redaction.finders.requests import ASKS_AGAIN, IN_WORDS, is_request
from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line, lines_of
from ml.redaction.masking import Finding
from ml.redaction.phrases import Force
from ml.redaction.questions import ATTENTION, PATIENCE, question_in
from ml.redaction.sentences import Sentence
from ml.redaction.tagger.finder import find_tagged
from ml.redaction.vocabulary import REQUESTS

_NO_SECRET = frozenset({Kind.KEYPAD, Kind.OTHER, Kind.NAME})
_BESIDE = 2  # In sentences.
_RARE_WORD = "Pineapple."


def find_unheard(dialogue: Dialogue, sentences: Sequence[Sentence], tagger: bool) -> list[Finding]:
    utterances = dialogue.utterances
    doubtful = {at for at, utterance in enumerate(utterances) if utterance.doubtful}
    if not doubtful and not any(NOT_UNDERSTOOD in utterance.text for utterance in utterances):
        return []
    found = list(_near_secrets(sentences, doubtful))
    return found or _after_unnamed_requests(dialogue, sentences, tagger)


def _after_unnamed_requests(
    dialogue: Dialogue, sentences: Sequence[Sentence], tagger: bool
) -> list[Finding]:
    """The lines in whose place a rare word would be masked: "Where did your parents meet?"."""
    guesses = {
        at: Sentence(line)
        for at, utterance in enumerate(dialogue.utterances)
        if utterance.text == NOT_UNDERSTOOD
        for line in lines_of(at, replace(utterance, text=_RARE_WORD))
    }
    guessed = [guesses.get(each.line.utterance, each) for each in sentences] if guesses else []
    masked = [*find_answers(guessed, IN_WORDS)]
    masked += find_tagged(guessed, is_heard=True) if tagger else ()
    kinds = {each.span.utterance: each.kind for each in masked if each.span.utterance in guesses}
    return [Finding(Span(at, 0, len(NOT_UNDERSTOOD)), kind) for at, kind in kinds.items()]


def _near_secrets(sentences: Sequence[Sentence], doubtful: Collection[int]) -> Iterator[Finding]:
    """Lines without words while a secret is the subject, and a doubtful reply to the request."""
    kind: Kind | None = None
    until, is_awaited, asker = -1, False, ""
    for at, sentence in enumerate(sentences):
        line = sentence.line
        kind = kind if at <= until else None
        given = _secrets_in(line)
        is_reply = is_awaited and line.who != (asker or None)
        if NOT_UNDERSTOOD in line.text:
            beside = (s.line for s in sentences[max(at - _BESIDE, 0) : at + _BESIDE + 1])
            own = (each for other in beside if other.who == line.who for each in _secrets_in(other))
            if found := kind or next(own, None):
                given.append(found)
                yield line.finding_at(line.text.index("["), line.text.rindex("]") + 1, found)
        elif kind and is_reply and not given and line.utterance in doubtful and line.words:
            given.append(kind)
            yield line.finding(0, len(line.words), kind)

        if asked := _asked_for(sentence, at):
            kind, until, is_awaited, asker = asked, at + PATIENCE, not given, line.who
        elif given:
            kind, until, is_awaited = given[-1], at + ATTENTION, False
        elif not kind and (named := _named_in(sentence)):  # "My PIN is"
            kind, until, is_awaited = named[-1], at + _BESIDE, False
        elif not is_awaited and _is_next_question(sentence):
            kind = None


def _secrets_in(line: Line) -> list[Kind]:
    return [MASKS[word] for word in line.words if word in MASKS and MASKS[word] not in _NO_SECRET]


def _named_in(sentence: Sentence) -> list[Kind]:
    return [a.kind for a in sentence.labels if a.force is Force.NAMES and a.kind not in _NO_SECRET]


def _asked_for(sentence: Sentence, at: int) -> Kind | None:
    line = sentence.line
    is_asking = sentence.is_question or not REQUESTS.isdisjoint(line.vocabulary)
    if _secrets_in(line) or not (is_asking or sentence.other_words <= 3):
        return None
    for label in sentence.labels:
        if label.force is Force.NAMES and label.kind in IN_WORDS and is_request(sentence, label):
            return label.kind
    question = question_in(sentence, at, ())
    return question.kinds[0] if question and question.kinds else None


def _is_next_question(sentence: Sentence) -> bool:
    is_new = sentence.other_words > 1 and ASKS_AGAIN.isdisjoint(sentence.line.vocabulary)
    return is_new and "?" in sentence.line.text
