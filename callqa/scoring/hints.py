"""What the centre's rubrics and earlier calls tell the transcriber."""

from collections import Counter
from collections.abc import Callable, Iterable

from callqa.calls.models import Call, Utterance
from ml import dialogue as value
from ml.dialogue import SECOND_AGENT, Speaker
from ml.patterns.matcher import matcher_for
from ml.patterns.tags import TagKind
from ml.rubric.form import Rubric
from ml.speech.speakers.role_cues import plain

_RECENT_CALLS, _OPENING_LINES = 200, 20
# A shorter line, or one heard in a single call, may be anybody's.
_LEAST_WORDS, _LEAST_CALLS = 5, 2


def accusing_in(rubrics: Iterable[Rubric]) -> Callable[[str], bool]:
    """A test of whether a text has a phrase that these rubrics forbid an agent."""
    matchers = [
        matcher_for(
            tuple(tag for tag in rubric.tags if tag.kind == TagKind.FORBIDDEN), rubric.terms
        )
        for rubric in rubrics
    ]

    def accuses(text: str) -> bool:
        said = [value.Utterance(Speaker.AGENT, text)]
        return any(matcher.find(said).hits for matcher in matchers)

    return accuses


def known_prompts() -> frozenset[str]:
    """The lines that open recent calls as neither party's, whether CallQA or a reviewer said so."""
    recent = Call.objects.order_by("-pk").filter(transcript_state=Call.TranscriptState.TRANSCRIBED)
    lines = Utterance.objects.filter(
        call__in=list(recent.values_list("pk", flat=True)[:_RECENT_CALLS]),
        position__lt=_OPENING_LINES,
    ).exclude(voice=SECOND_AGENT)
    counts = Counter[str]()
    for _, speaker, text in set(lines.values_list("call", "speaker", "text")):
        # What agents say as often is a script, not a recording.
        counts[plain(text)] += {Speaker.OTHER: 1, Speaker.AGENT: -1}.get(Speaker(speaker), 0)
    return frozenset(
        text
        for text, count in counts.items()
        if count >= _LEAST_CALLS and len(text.split()) >= _LEAST_WORDS
    )
