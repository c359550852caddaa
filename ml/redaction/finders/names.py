"""People's names, where a sentence shows that a word is one."""

from collections.abc import Iterator

from ml.redaction.kinds import Kind
from ml.redaction.lines import Line
from ml.redaction.masking import Finding
from ml.redaction.numbers.words import MONTHS
from ml.redaction.vocabulary import COMMON, FILLERS, words

_TITLES = words("mr mrs ms miss mister dr doctor")
# People give their own names after these, so even "May" and "Will" are names there.
_INTRODUCTIONS = {
    *("this is", "name is", "names", "i am", "im", "speaking to", "speaking with", "through to"),
    *("youve reached", "youve got", "call me", "call you", "ask for"),
}
# Each is followed by a name only if the word has a capital.
_OPENINGS = {
    *("spoke to", "spoke with", "talking to", "talked to", "thank you", "is under", "its under"),
    *("good morning", "good afternoon", "good evening", "hi", "hello", "hey", "thanks", "bye"),
    *("goodbye", "dear", "wife", "husband", "son", "daughter", "colleague", "manager", "partner"),
}
_AFTER_NAME = words("from speaking how with calling")
_AFTER_ITS_NAME = words("from on at in here again speaking calling")
_BEFORE_ADDRESSING = FILLERS | words("else today problem")
_ALSO_NAMES = words("jan april may june jun august will hope")
_NOT_PEOPLE = frozenset(MONTHS) - {"april", "june"} | words(
    "monday tuesday wednesday thursday friday saturday sunday customer support dear ladies team"
)


def find_names(line: Line) -> Iterator[Finding]:
    for at, word in enumerate(line.words):
        before, after = line.word(at - 1), line.word(at + 1)
        openings = {before, f"{line.word(at - 2)} {before}"}
        is_introduced = (
            before in _TITLES
            or not _INTRODUCTIONS.isdisjoint(openings)
            or after == "speaking"
            or (before == "its" and after in _AFTER_ITS_NAME)
        )
        if word in _ALSO_NAMES and is_introduced and not after.isdecimal():
            is_name = line.is_cased and line.is_capitalised(at)
        elif is_introduced or after == "here" or _OPENINGS & openings or _is_addressed(line, at):
            is_evident = before in _TITLES or ("this is" in openings and after in _AFTER_NAME)
            is_name = _may_be_name(line, at, needs_capital=not is_evident)
        else:
            continue
        if is_name:
            stop = at + 1
            while stop < at + 3 and _may_be_name(line, stop) and "," not in line.gap(stop):
                stop += 1
            yield line.finding(at, stop, Kind.NAME)


def _is_addressed(line: Line, at: int) -> bool:
    """Whether a word is used to address someone.

    It is in "Okay, Priya, let me look" and "Anything else, Marco?".
    """
    follows_remark = line.word(at - 1) in _BEFORE_ADDRESSING
    is_set_off = "," in line.gap(at) and (at == len(line.words) - 1 or "," in line.gap(at + 1))
    return follows_remark and is_set_off


def _may_be_name(line: Line, at: int, *, needs_capital: bool = True) -> bool:
    word = line.word(at)
    if not word.isalpha() or word in COMMON or word in _NOT_PEOPLE or word in _TITLES:
        return False
    return line.is_capitalised(at) if line.is_cased else not needs_capital
