"""Redaction of real typed turns: MultiDoGO's (Peskov et al. 2019) and MAIA's."""

import csv
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.support import maia
from ml.dialogue import Dialogue, Span, Speaker, Utterance
from ml.redaction.redact import redact

SECRET_TAGS = re.compile("card_number|ssn|account_number|phone_number|email_address")
DIGIT_RUNS = re.compile(r"\d(?:[ -]?\d){3,}|\S+@\S+")
Turn = tuple[str, list[str]]
Finder = Callable[[Dialogue], list[Span]]


def by_callqa(dialogue: Dialogue, *, tagger: bool = True) -> list[Span]:
    findings = redact(dialogue, tagger=tagger).findings
    return [finding.span for found in findings.values() for finding in found]


def by_rules(dialogue: Dialogue) -> list[Span]:
    return by_callqa(dialogue, tagger=False)


def by_pattern(dialogue: Dialogue) -> list[Span]:
    """Four or more digits, or a word with an "@"."""
    return [
        Span(index, *match.span())
        for index, utterance in enumerate(dialogue.utterances)
        for match in DIGIT_RUNS.finditer(utterance.text)
    ]


def conversations_in(folder: Path) -> dict[str, list[Turn]]:
    conversations = defaultdict(list)
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", restval=""):
                turn = (row["utterance"], row["slot-labels"].split())
                conversations[row["conversationId"]].append(turn)
    return conversations


def measure(conversations: Sequence[list[Turn]], find: Finder) -> dict[str, float]:
    tokens: Counter[str] = Counter()
    masked: Counter[str] = Counter()
    seconds = 0.0
    for turns in conversations:
        dialogue = Dialogue(tuple(Utterance(Speaker.CUSTOMER, text) for text, _ in turns))
        began = time.process_time()
        spans = find(dialogue)
        seconds += time.process_time() - began
        covered = {(span.utterance, at) for span in spans for at in range(span.start, span.end)}
        for index, (text, tags) in enumerate(turns):
            words = list(re.finditer(r"\S+", text))
            if len(words) != len(tags):  # A few rows are misaligned.
                continue
            for word, tag in zip(words, tags, strict=True):
                hidden = [(index, at) in covered for at in range(*word.span())]
                if SECRET_TAGS.search(tag) and re.search(r"[\d@]", word[0]):
                    group, is_masked = "secret", all(hidden)
                elif re.search("amount|date|time|year", tag):
                    group, is_masked = "figure", any(hidden)
                else:
                    group, is_masked = tag, any(hidden)
                tokens[group] += 1
                masked[group] += is_masked
    return {
        "recall": masked["secret"] / max(tokens["secret"], 1),
        "false_masks": masked["O"] / max(tokens["O"], 1),
        "amounts_and_dates_masked": masked["figure"] / max(tokens["figure"], 1),
        "secret_tokens": tokens["secret"],
        "ms_per_conversation": 1000 * seconds / max(len(conversations), 1),
    }


def false_masks(chats: Sequence[list[maia.Turn]], find: Finder) -> dict[str, float]:
    """MAIA's makers replaced personal details with tags, so any other masked word counts."""
    turns = words = masked_turns = masked_words = 0
    for chat in chats:
        masked: Counter[int] = Counter()
        for span in find(Dialogue(tuple(Utterance(Speaker(t.speaker), t.text) for t in chat))):
            masked[span.utterance] += _words(chat[span.utterance].text[span.start : span.end])
        turns += len(chat)
        words += sum(_words(turn.text) for turn in chat)
        masked_turns += len(+masked)
        masked_words += masked.total()
    return {
        "turns_masked": masked_turns / max(turns, 1),
        "words_masked": masked_words / max(words, 1),
        "turns": turns,
    }


def _words(text: str) -> int:
    return len(re.findall(r"\w+", re.sub(r"#[A-Z_]+#?|[A-Z_]+#", " ", text)))
