"""What redaction lets through and what it costs, against its rules alone and a regex.

MultiDoGO: `recall` is the share masked of the tokens that hold a digit or "@" and are tagged as a
card, social security, account or phone number or an e-mail address. `false_masks` is the share
masked of the tokens tagged `O`. The agents' turns are not in the data, so no question helps.

MAIA: real support chats, in which nothing should be masked.

Dictations: `spoken_recall` is the share of secrets that cannot be recovered from the stored text,
nor from the stored audio by transcribing it again and decoding its tones. The first run takes about
five minutes of one core. `--quick` takes eight of the development dialogues.

Every figure is for data that redaction was not developed on, except `all` and those of `--quick`.
"""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.support.maia import maia_chats
from benchmarks.support.secrets import dictation, written
from benchmarks.support.secrets.scripts import Script, scripts
from benchmarks.support.table import print_table

Figures = dict[str, object]


def run(data: Path) -> Figures:
    return {**_multidogo(data), **_maia(data), **_dictations(scripts("test"))}


def run_quick() -> Figures:
    return _dictations(scripts("dev")[1::5])


def _multidogo(data: Path) -> Figures:
    if not (conversations := written.conversations_in(data / "multidogo")):
        return {}
    held_out = [turns for key, turns in conversations.items() if zlib.crc32(key.encode()) % 2]
    everything = list(conversations.values())
    rows = {
        "held_out": written.measure(held_out, written.by_callqa),
        "rules_held_out": written.measure(held_out, written.by_rules),
        "baseline_held_out": written.measure(held_out, written.by_pattern),
        "all": written.measure(everything, written.by_callqa),
        "baseline": written.measure(everything, written.by_pattern),
    }
    _print("MultiDoGO", rows)
    return {**rows["held_out"], **rows}


def _maia(data: Path) -> Figures:
    if not (paths := sorted(data.glob("maia/*.csv"))):
        return {}
    english = [chat for path in paths for chat in maia_chats(path, "tgt")[1::2]]
    original = [chat for path in paths for chat in maia_chats(path, "src")[1::2]]
    rows = {
        "maia": written.false_masks(english, written.by_callqa),
        "maia_own_language": written.false_masks(original, written.by_callqa),
        "maia_rules": written.false_masks(english, written.by_rules),
        "maia_baseline": written.false_masks(english, written.by_pattern),
    }
    _print("MAIA", rows)
    return dict(rows)


def _dictations(chosen: Sequence[Script]) -> Figures:
    spoken = dictation.spoken(chosen)
    rows = {
        "spoken": dictation.measure(chosen, spoken),
        "spoken_baseline": dictation.measure(chosen, [*map(dictation.by_pattern, spoken)]),
        "typed": dictation.measure(chosen, [*map(dictation.typed, chosen)]),
        "typed_rules": dictation.measure(
            chosen, [dictation.typed(s, tagger=False) for s in chosen]
        ),
    }
    _print(f"{len(chosen)} dictations", rows)
    return {"spoken_recall": rows["spoken"]["recall"], **rows}


def _print(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    print_table(
        [title, *next(iter(rows.values()))],
        [[name, *(f"{value:.4g}" for value in row.values())] for name, row in rows.items()],
    )
