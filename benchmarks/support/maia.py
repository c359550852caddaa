"""MAIA's real support chats (Mendonça et al. 2023)."""

import csv
import re
from pathlib import Path
from typing import Literal, NamedTuple


class Turn(NamedTuple):
    speaker: str
    text: str
    politeness: str


def maia_chats(path: Path, side: Literal["src", "tgt"] = "tgt") -> list[list[Turn]]:
    """The chats in English ("tgt") or in the customers' language ("src").

    Each row is a turn with the one before it, and there the agent is marked as speaker 1.
    """
    chats: list[list[Turn]] = []
    last = None
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            said = {key: re.sub(r"<speaker\d>", "", value) for key, value in row.items()}
            is_reply_to_agent = row["ctx_tgt"].startswith("<speaker1>")
            speakers = ("agent", "customer") if is_reply_to_agent else ("customer", "agent")
            if said["ctx_tgt"] != last:
                chats.append([Turn(speakers[0], said[f"ctx_{side}"], "")])
            chats[-1].append(Turn(speakers[1], said[f"res_{side}"], row["politeness"]))
            last = said["res_tgt"]
    return chats
