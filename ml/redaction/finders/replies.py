"""Which words of a reply are the password, the name or the address that was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ml.redaction.finders.addresses import STREETS
from ml.redaction.finders.emails import PROVIDERS
from ml.redaction.finders.remarks import is_remark, remark_words
from ml.redaction.finders.worded_values import LONGEST, is_filler, is_spelled, value_at
from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.numerals import Form
from ml.redaction.numbers.unexplained import is_calendar_day
from ml.redaction.numbers.words import NUMBER_WORDS
from ml.redaction.sentences import Sentence
from ml.redaction.vocabulary import COMMON, FILLERS, words

IS = words("is its was be")
INTRODUCES = IS | words("thats try used chose picked spelled spelt")
_SPOKEN_NUMBERS = NUMBER_WORDS.keys() - {"one", "oh", "o"}
_STEPS = words(
    """tap click press select open go choose enter type swipe scroll turn hold restart log sign
    connect join wait"""
)
# With one of these, a reply is about the password, and may not be all of it.
_TALK = words(
    """i im ive id ill me my we you your he she hes shes they it that there this what why which how
    not no dont cant never none nothing idea pardon excuse moment minute sec hold hang wait
    somewhere question forgot forgotten remember same again checking looking understood cheers
    or maybe says thing unfortunately afraid password word name"""
)


@dataclass(slots=True)
class Topic:
    """Secrets in words that were asked for."""

    kinds: Sequence[Kind]
    asker: str
    at: int
    answered: bool = False
    # What comes next is more often the next step, or a remark, than the secret.
    is_instruction: bool = False
    # How many sentences since then have been about something else.
    asides: int = 0
    # A name was asked for too, and is to stay.
    spares_name: bool = False

    def is_asker(self, line: Line) -> bool:
        return bool(line.who) and line.who == self.asker


def find_replies(
    sentence: Sentence, topic: Topic, following: Sequence[Sentence]
) -> Iterator[Finding]:
    line = sentence.line
    if (sentence.is_question and sentence.labels) or line.words[-2:] == ["a", "pen"]:
        return
    opening = next((at for at in range(len(line.words)) if not is_filler(line, at)), 0)
    if topic.spares_name and not topic.answered:
        opening = _after_name(line, opening)
    if _is_password_whole(sentence, topic, opening):
        yield line.finding(opening, _last_word(line) + 1, Kind.PASSWORD)
        return
    introduced = {at for at in range(min(len(line.words), LONGEST)) if _is_introduced(line, at)}
    is_awaited = Kind.PASSWORD in topic.kinds and not (topic.answered or topic.is_instruction)
    if is_awaited and not sentence.is_question:
        introduced |= {at for at in range(1, min(len(line.words), LONGEST)) if _is_proper(line, at)}
    done = 0
    for start in sorted({opening, *introduced, *(_after_remark(line) if is_awaited else ())}):
        for kind in topic.kinds if start >= done else ():
            value = value_at(sentence, start, kind, is_reply=True)
            if value and _is_secret(sentence, value, kind, topic, start in introduced, following):
                is_cut_short = kind is Kind.PASSWORD and _leaves_last_word(line, value)
                yield line.finding(start, value.stop + is_cut_short, kind)
                done = value.stop
                break


def _after_remark(line: Line) -> list[int]:
    """Where the answer would start in "Good question, maybe bluebird"."""
    rest = range(max(remark_words(line), default=len(line.words)) + 1, len(line.words))
    said = [at for at in rest if not is_filler(line, at)]
    return said[:1] if COMMON.isdisjoint(line.words[at] for at in said) else []


def _leaves_last_word(line: Line, value: range) -> bool:
    """Whether a phrase stops one common word before its sentence does, as in "cat sat down"."""
    is_last = len(value) > 1 and value.stop == len(line.words) - 1 and line.gap(value.stop) == " "
    return is_last and not any(line.words[-1] in listed for listed in (FILLERS, _TALK, MASKS))


def _after_name(line: Line, first: int) -> int:
    """Where the rest starts in "Maureen Ashdown, 31 Larch Grove"."""
    for at in range(first + 1, min(first + 4, len(line.words))):
        if not line.words[at - 1].isalpha() or line.words[at - 1] in STREETS:
            break
        if "," in line.gap(at):
            return at if len(line.words[first]) > 1 else first
    return first


def _is_secret(
    sentence: Sentence,
    value: range,
    kind: Kind,
    topic: Topic,
    is_introduced: bool,
    following: Sequence[Sentence],
) -> bool:
    line = sentence.line
    said = line.words[value.start : value.stop]
    is_all = FILLERS.issuperset(line.words[: value.start] + line.words[value.stop :])
    if is_spelled(said):
        return True
    if topic.is_asker(line) or line.word(value.start - 1) in {"i", "we"}:
        return False
    if is_remark(line, value.start, value.stop):
        return False
    if topic.answered:
        # What was taken for the answer may have been "Oh dear".
        is_last_name = value.stop == len(line.words) and _is_proper(line, value.start)
        is_offered = kind is Kind.PASSWORD and is_introduced and is_last_name
        return (is_all or is_offered) and _adds_to_answer(sentence, value, kind)
    if said[0] in MASKS:
        return True
    if topic.is_instruction:
        if len(said) == 1 and said[0].removesuffix("ed").removesuffix("ing") in _STEPS - {said[0]}:
            return False  # "Okay, connected."
        return is_all and not topic.asides and len(said) <= (1 if said[0] in _STEPS else 4)
    if kind is Kind.PASSWORD:
        return is_all or is_introduced or _stands_alone(line, value)
    if _shows_its_kind(line, value, kind, topic):
        return is_all or is_introduced or _stands_alone(line, value)
    # Any word could be a village or a mailbox, so such a reply must come at once and alone.
    goes_on = kind is Kind.EMAIL and any(s.line.word(0) in {"at", "dot"} for s in following)
    return is_all and not sentence.labels and (goes_on or topic.asides <= 1)


def _shows_its_kind(line: Line, value: range, kind: Kind, topic: Topic) -> bool:
    said = line.words[value.start : value.stop]
    numbers = [word for word in said if word.isdecimal() or word in _SPOKEN_NUMBERS]
    if kind is Kind.EMAIL:
        return "at" in said or not PROVIDERS.isdisjoint(said) or bool(numbers and topic.asides < 4)
    if kind is Kind.ADDRESS and (
        set(said) & (STREETS - {"dr"}) or any(len(n) > 3 and n.isdecimal() for n in numbers)
    ):
        return len(said) > 1 or bool(numbers)
    if topic.asides > 1:
        return False
    capitals = sum(not line.is_cased or line.is_capitalised(at) for at in value)
    if kind is Kind.ADDRESS:
        return capitals > 2 or (bool(numbers) and value.start < 5)
    # The first word of a sentence has a capital anyway.
    return capitals > (line.is_cased and value.start == 0 and "," not in line.gap(value.stop))


def _is_password_whole(sentence: Sentence, topic: Topic, opening: int) -> bool:
    """Whether a reply is nothing but the password, which may be made of the commonest words."""
    line = sentence.line
    if topic.kinds != [Kind.PASSWORD] or topic.answered or topic.is_instruction or topic.asides:
        return False
    said = {*line.words[opening:], *(w for w in line.words[:opening] if w not in {"it", "that"})}
    is_talk = bool(said & _TALK or said & MASKS.keys() or line.words[opening] in INTRODUCES)
    is_talk = is_talk or is_remark(line, 0, len(line.words))
    return not FILLERS.issuperset(line.words) and not (
        is_talk or topic.is_asker(line) or "?" in line.text
    )


def _last_word(line: Line) -> int:
    """The last word before any closing fillers."""
    said = range(len(line.words))
    return max((at for at in said if not is_filler(line, at) or line.is_attached(at)), default=0)


def _is_introduced(line: Line, at: int) -> bool:
    before = line.word(at - 1)
    is_guess = before == "or" or (before == "it" and line.word(at - 2) in IS)
    is_guess = is_guess or (before in {"on", "in"} and line.word(at - 2) in {"lived", "up", "born"})
    is_afterthought = 0 < at == len(line.words) - 1 and "," in line.gap(at)  # "My dog, Biscuit."
    return before in INTRODUCES or is_guess or (is_afterthought and line.is_capitalised(at))


def _is_proper(line: Line, at: int) -> bool:
    """Whether a word is written as a proper name.

    A name is the answer wherever it stands: "She was a Novak before she married".
    """
    is_word = len(line.words[at]) > 2 and line.words[at] not in COMMON and not line.is_attached(at)
    is_button = line.words[at - 1] in _STEPS
    return is_word and line.is_cased and line.is_capitalised(at) and not is_button


def _stands_alone(line: Line, value: range) -> bool:
    """Whether a value is an answer by itself, unlike "Tickets" in "Tickets are in the post"."""
    is_step = line.words[value.start] in _STEPS and value.stop < len(line.words)
    return not is_step and line.word(value.stop) not in words("are is have has to for me you about")


def _adds_to_answer(sentence: Sentence, value: range, kind: Kind) -> bool:
    is_comment = not words("thank thanks that the a an").isdisjoint(
        sentence.line.words[: value.start]
    )
    is_short = len(value) <= 3 or kind in {Kind.ADDRESS, Kind.EMAIL}
    opening = next((n for n in sentence.numerals if n.first == value.start), None)
    is_figure = opening and (
        opening.form is Form.QUANTITY or is_calendar_day(sentence.line, opening)
    )
    return is_short and not (is_comment or is_figure) and not sentence.labels
