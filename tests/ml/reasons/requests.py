from functools import cache
from pathlib import Path


@cache
def requests_by_reason():
    _, *sections = Path(__file__).with_suffix(".txt").read_text().split("\n= ")
    return {lines[0]: lines[1:] for lines in (s.strip().splitlines() for s in sections)}
