"""Redacting turns, whether a log has them all or they come one at a time."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, groupby

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.escalation.turns import Turn
from ml.redaction.kinds import MASK, Kind
from ml.redaction.lines import lines_of, words_of
from ml.redaction.masking import Finding, apply_masks
from ml.redaction.redact import redact, redact_text
from ml.redaction.repeats import find_repeats

# A new turn is read with so many before it, which keeps a long dialogue as quick as a short one.
CONTEXT_TURNS = 6
_SAID_AGAIN = frozenset({Kind.PASSWORD, Kind.NAME, Kind.ADDRESS})
_UNSTORABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
# As in "pin=12" or "inform(name=Ann)": any such value could be personal.
_SLOT_VALUE = re.compile(r"\s*[=:]\s*[^,;|)]*")
# Between a slot and its value, however it is written: "password(x)", "'password': 'x'", "pin 12".
_AFTER_SLOT = re.compile(r"""(?<=[^\W\d])(?:[\s'"]{0,3}[=:(][\s'"]*| (?=\S+$))""")


def redact_turns(turns: Sequence[Turn], language: str, *, names: bool) -> list[Turn]:
    readings = _readings(turns, language)
    found = _findings(readings, names)
    return _masked(turns, readings, found, _secret_words(readings, found).get, names)


def add_turn(
    earlier: Sequence[Turn],
    new: Turn,
    secrets: Mapping[str, str],
    digest: Callable[[str], str],
    language: str,
    *,
    names: bool,
) -> tuple[list[Turn], dict[str, str]]:
    """Add a turn, and return all the turns redacted, with the secrets known so far.

    Earlier turns are redacted again, since a new one may show that an earlier one began a secret.

    The earlier turns have lost their secrets, so `secrets` has the kind of each such word by its
    `digest`, to know it if it is read back. It is returned with those of the new turn.
    """
    older, turns = earlier[:-CONTEXT_TURNS], [*earlier[-CONTEXT_TURNS:], new]
    readings = _readings(turns, language)
    found = _findings(readings, names)
    known = dict(secrets)
    known |= {digest(word): kind for word, kind in _secret_words(readings, found).items()}

    @cache
    def kind_of(word: str) -> str | None:
        return known.get(digest(word)) if known else None

    if older and known != secrets:
        # It may have been said long before anything showed it to be a secret.
        older = _masked(older, _readings(older, language), [[], []], kind_of, names)
    return [*older, *_masked(turns, readings, found, kind_of, names)], known


def _readings(turns: Sequence[Turn], language: str) -> list[Dialogue]:
    """The dialogue as it was said and as it was understood. A secret may be in only one."""

    def dialogue(replies: Iterable[str]) -> Dialogue:
        utterances = (
            Utterance(speaker, _storable(text))
            for turn, reply in zip(turns, replies, strict=True)
            for speaker, text in ((Speaker.AGENT, turn.prompt), (Speaker.CUSTOMER, reply))
        )
        return Dialogue(tuple(utterances), language=language)

    # Where only the meaning of a reply is logged, as for keys pressed, that is the reply.
    return [
        dialogue(turn.text or turn.interpretation for turn in turns),
        dialogue(_AFTER_SLOT.sub(": ", turn.interpretation) or turn.text for turn in turns),
    ]


def _findings(readings: Sequence[Dialogue], names: bool) -> list[list[Finding]]:
    # Without interpretations, the two readings are one.
    found = {reading: redact(reading, names=names).findings for reading in set(readings)}
    return [list(chain.from_iterable(found[reading].values())) for reading in readings]


def _secret_words(readings: Sequence[Dialogue], found: Sequence[list[Finding]]) -> dict[str, str]:
    return {
        word: finding.kind.value
        for reading, findings in zip(readings, found, strict=True)
        for finding in findings
        if finding.kind in _SAID_AGAIN
        for word in words_of(
            reading.utterances[finding.span.utterance]
            .text[finding.span.start : finding.span.end]
            .lower()
        )
    }


def _masked(
    turns: Sequence[Turn],
    readings: Sequence[Dialogue],
    found: Sequence[list[Finding]],
    kind_of: Callable[[str], str | None],
    names: bool,
) -> list[Turn]:
    in_prompts = [finding for finding in found[1] if finding.span.utterance % 2 == 0]
    said, meant = (
        _without_echoes(apply_masks(reading, findings).dialogue, kind_of).utterances
        for reading, findings in zip(readings, ([*found[0], *in_prompts], found[1]), strict=True)
    )
    masked = []
    for turn, prompt, reply, meaning in zip(turns, said[::2], said[1::2], meant[1::2], strict=True):
        # What a recogniser made of a secret is the secret again, in some other spelling.
        mask = turn.interpretation and MASK.search(f"{reply.text} {meaning.text}")
        understood = mask[0] if mask else _label(_SLOT_VALUE.sub("", turn.interpretation), names)
        masked.append(
            replace(
                turn,
                prompt=prompt.text,
                text=reply.text if turn.text else understood,
                interpretation=understood,
                grammar=_label(turn.grammar, names),
                activity=_label(turn.activity, names),
            )
        )
    return masked


def _without_echoes(dialogue: Dialogue, kind_of: Callable[[str], str | None]) -> Dialogue:
    lines = [line for pair in enumerate(dialogue.utterances) for line in lines_of(*pair)]
    heard = [
        (" ".join(words), Kind(kind))
        for line in lines
        for kind, words in groupby(line.words, key=kind_of)
        if kind
    ]
    return apply_masks(dialogue, find_repeats(lines, heard)).dialogue if heard else dialogue


@lru_cache(maxsize=4096)
def _label(label: str, names: bool) -> str:
    return redact_text(_storable(label), names=names)


def _storable(text: str) -> str:
    return " ".join(_UNSTORABLE.sub(" ", text).split())
