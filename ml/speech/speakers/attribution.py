"""Who says each phrase of a recording: a prompt, the agent, the customer or a second agent."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from ml.dialogue import MUSIC, RECORDED, SECOND_AGENT, Channel, Dialogue, Speaker, Utterance
from ml.speech.audio import Samples
from ml.speech.frames import Stretch
from ml.speech.speakers.menus import find_prompts
from ml.speech.speakers.roles import assign_parties
from ml.speech.speakers.transfers import legs_of_mix, second_agent
from ml.speech.speakers.voices import Voices, pieces_of
from ml.speech.utterances import utterances_of
from ml.speech.windows import Phrase

Label = tuple[Speaker, str]
_SIDES: tuple[Channel, Channel] = ("left", "right")
_PROMPT: Label = (Speaker.OTHER, RECORDED)
_COLLEAGUE: Label = (Speaker.OTHER, SECOND_AGENT)


def attributed(
    channels: Sequence[Samples],
    phrases: Sequence[Sequence[Phrase]],
    music: Sequence[Stretch],
    agent_channel: Channel | None,
    prompts: Collection[str],
) -> tuple[Utterance, ...]:
    """The call's lines in order, with one for each stretch of music between them."""
    sides = [pieces_of(each) for each in phrases]
    voices = [Voices(samples) for samples in channels]
    labels: list[dict[Phrase, Label]] = [{} for _ in sides]
    heard = [own for own, pieces in enumerate(sides) if pieces]
    for own in heard:
        other = sides[1 - own] if len(heard) == 2 else None
        found = find_prompts(sides[own], voices[own], music, prompts, other_side=other)
        labels[own] = dict.fromkeys(found, _PROMPT)
    spoken = [[p for p in side if p not in own] for side, own in zip(sides, labels, strict=True)]

    # Some systems write the mix of both parties to one channel, and nothing to the other.
    mix = _of_mix(spoken[heard[0]], voices[heard[0]], music) if len(heard) == 1 else {}
    if len(sides) == 1 or len(set(mix.values())) > 1:
        labels[heard[0] if heard else 0] |= mix
        lines = assign_parties(_dialogue(sides, labels))
    else:
        for side, pieces, own_labels in zip(_SIDES, spoken, labels, strict=True):
            own_labels |= dict.fromkeys(pieces, (_stated_speaker(side, agent_channel), side))
        lines = assign_parties(_dialogue(sides, labels))
        if lines.agent_channel:
            own = _SIDES.index(lines.agent_channel)
            if later := second_agent(spoken[own], voices[own], music):
                labels[own] |= dict.fromkeys(spoken[own], (Speaker.AGENT, _SIDES[own]))
                labels[own] |= dict.fromkeys(later, _COLLEAGUE)
                customer = (Speaker.CUSTOMER, _SIDES[1 - own])
                labels[1 - own] |= dict.fromkeys(spoken[1 - own], customer)
                lines = _dialogue(sides, labels)
    return _in_order([*lines.utterances, *_music_lines(music, lines.utterances)])


def _stated_speaker(side: Channel, agent_channel: Channel | None) -> Speaker:
    if agent_channel is None:
        return Speaker.UNKNOWN
    return Speaker.AGENT if side == agent_channel else Speaker.CUSTOMER


def _of_mix(pieces: list[Phrase], voices: Voices, music: Sequence[Stretch]) -> dict[Phrase, Label]:
    if legs := legs_of_mix(pieces, voices, music):
        return {
            **dict.fromkeys(legs.agent, (Speaker.AGENT, "voice 1")),
            **dict.fromkeys(legs.customer, (Speaker.CUSTOMER, "voice 2")),
            **dict.fromkeys(legs.second_agent, _COLLEAGUE),
            **dict.fromkeys(legs.unknown, (Speaker.UNKNOWN, "")),
        }
    groups = voices.groups(pieces)
    names = ("voice 1", "voice 2") if len(groups) == 2 else ("mono",)
    return {
        piece: (Speaker.UNKNOWN, name)
        for name, group in zip(names, groups, strict=False)
        for piece in group
    }


def _dialogue(sides: list[list[Phrase]], labels: list[dict[Phrase, Label]]) -> Dialogue:
    lines = [
        line
        for pieces, own in zip(sides, labels, strict=True)
        for label, turn in groupby(pieces, own.__getitem__)
        for line in utterances_of(turn, *label)
    ]
    return Dialogue(_in_order(lines))


def _music_lines(music: Sequence[Stretch], lines: Sequence[Utterance]) -> Iterator[Utterance]:
    """Music matters only where it fills a pause in the talk."""
    starts = [line.words[0].start for line in lines]
    for tune in music:
        overlaps = (
            min(tune.end, line.words[-1].end) - max(tune.start, line.words[0].start)
            for line in lines
        )
        is_pause = sum(max(overlap, 0) for overlap in overlaps) < tune.seconds / 2
        if starts and starts[0] < tune.start < starts[-1] and is_pause:
            yield from utterances_of([Phrase.of(MUSIC, tune)], *_PROMPT)


def _in_order(lines: list[Utterance]) -> tuple[Utterance, ...]:
    return tuple(sorted(lines, key=lambda line: line.words[0].start))
