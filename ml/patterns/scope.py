"""What the detectors saw of each tag in one call, within the tag's limits."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ml.assessment import Hit
from ml.dialogue import SECOND_AGENT, Dialogue, Span, Speaker
from ml.patterns.limits import within_limits
from ml.patterns.tags import Tag, TagKind, lineage

# With more of the words on an unknown speaker, not hearing a tag from its speaker proves nothing.
MAX_UNKNOWN_SHARE = 0.25

# Seconds of speech without sure words in which something wanted may have been said. It takes more
# to put in doubt that something was not said, or one laugh would leave a whole form unsure.
MAX_UNHEARD_IF_WANTED, MAX_UNHEARD = 1.0, 3.0
# A second agent's voice shows this tag, whether or not the first said that they would transfer.
TRANSFER_TAG = "transfer"

SPEAKERS_UNKNOWN = "speakers not told apart"
UNHEARD = "some speech was not understood"
UNTIMED = "the transcript has no times"


@dataclass(slots=True)
class TagResult:
    # In order, with the hits of the tag's children.
    hits: list[Hit] = field(default_factory=list)
    # Why more hits than these cannot be ruled out, or empty if they can.
    doubt: str = ""
    searched: tuple[float, float] | None = None
    # The uncertain hits behind the doubt, if there are any.
    suspects: list[Hit] = field(default_factory=list)


class Scope:
    """Where each tag counts in one call."""

    def __init__(self, dialogue: Dialogue, tags: Sequence[Tag]) -> None:
        self._utterances = dialogue.utterances
        self._tags = {tag.key: tag for tag in tags}
        self._parents = {tag.key: tag.parent for tag in tags}
        self._words = dict.fromkeys(Speaker, 0)
        for utterance in dialogue.utterances:
            if not utterance.doubtful and utterance.speaker != Speaker.OTHER:
                self._words[utterance.speaker] += len(utterance.text.split())
        alike = {(tag.speaker, tag.position): tag for tag in tags}
        limits = {key: set(within_limits(dialogue.utterances, tag)) for key, tag in alike.items()}
        stretches = {key: self._stretch(indices) for key, indices in limits.items()}
        self.inside = {tag.key: limits[tag.speaker, tag.position] for tag in tags}
        self._searched = {tag.key: stretches[tag.speaker, tag.position] for tag in tags}
        self._unheard = {key: self._unheard_seconds(tag) for key, tag in alike.items()}

    def tag_results(self, hits: Iterable[Hit], detectable: Collection[str]) -> dict[str, TagResult]:
        """Each tag's result, by key: the hits that count for it, and any reason for doubt.

        `detectable` names the tags that any detector looked for.
        """
        looked_for = {key for tag in detectable for key in lineage(tag, self._parents)}
        seen = {
            key: TagResult([], self._doubt(tag, key in looked_for), self._searched[key])
            for key, tag in self._tags.items()
        }
        for hit in sorted(hits, key=lambda hit: hit.spans):
            index = hit.spans[0].utterance
            unattributed = self._utterances[index].speaker == Speaker.UNKNOWN
            for key in lineage(hit.tag, self._parents):
                if index not in self.inside[key]:
                    break
                if unattributed and self._tags[key].speaker != "either":
                    seen[key].doubt = SPEAKERS_UNKNOWN
                else:
                    seen[key].hits.append(hit)
        if TRANSFER_TAG in seen and not seen[TRANSFER_TAG].hits:
            seen[TRANSFER_TAG].hits += self._handover()
        return seen

    def _handover(self) -> list[Hit]:
        """The agent's last line, if a second agent speaks after it."""
        lines = self._utterances
        last = max(self.inside[TRANSFER_TAG], default=len(lines))
        if not any(line.voice == SECOND_AGENT for line in lines[last + 1 :]):
            return []
        return [Hit(TRANSFER_TAG, (Span(last, 0, len(lines[last].text)),))]

    def _unheard_seconds(self, tag: Tag) -> float:
        """How much of the speech in which the tag would count has no words, or doubtful ones."""
        lines = self._utterances
        if not any(line.doubtful for line in lines):
            return 0.0
        inside = within_limits([replace(line, doubtful=False) for line in lines], tag)
        return sum((lines[n].end or 0) - (lines[n].start or 0) for n in inside if lines[n].doubtful)

    def _doubt(self, tag: Tag, looked_for: bool) -> str:
        if not looked_for:
            return "no phrase or model finds this yet"
        position = tag.position
        if position and not position.turns and self._searched[tag.key] is None:
            return UNTIMED
        most = MAX_UNHEARD_IF_WANTED if tag.kind == TagKind.WANTED else MAX_UNHEARD
        if self._unheard[tag.speaker, position] >= most:
            return UNHEARD
        if tag.speaker == "either":
            # The reader judges a whole call by what each of its two sides says.
            sides = (Speaker.AGENT, Speaker.CUSTOMER) if tag.head else ()
            return next(filter(None, map(self.doubt_about, sides)), "")
        return self.doubt_about(Speaker(tag.speaker))

    def doubt_about(self, speaker: Speaker) -> str:
        """Why not all of a speaker's words are known to be theirs, or nothing."""
        if self._words[Speaker.UNKNOWN] > MAX_UNKNOWN_SHARE * sum(self._words.values()):
            return SPEAKERS_UNKNOWN
        return "" if self._words[speaker] else f"no words of the {speaker} were found"

    def _stretch(self, indices: set[int]) -> tuple[float, float] | None:
        utterances = [self._utterances[index] for index in indices]
        times = [time for u in utterances for time in (u.start, u.end) if time is not None]
        return (min(times), max(times)) if times else None
