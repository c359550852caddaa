"""Every page and API list at a million calls, as each role, through the real web server.

PostgreSQL holds a year of a 200-agent centre's calls. The baseline is the newest tenth of them,
which SQLite gets too. The calls are copies of the demo's, so `data` is not read.

The server is the one in `DATABASE_URL`, or else the local one. The benchmark creates and drops
databases of its own there. To keep them for a day's further runs, name a folder in
`CALLQA_BENCHMARK_KEEP`. They take about 7 GB, and their names begin with `callqa_benchmark_`.

A new page is timed without being named. If its URL has a new parameter, give that a value in
`support/pages/addresses.py`. A new table with a row for each call is filled in `details.py`.
"""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.support.pages.findings import Findings
from benchmarks.support.pages.sites import Site
from benchmarks.support.table import print_table

CALLS = 1_000_000
KINDS = ("work", "report", "other", "whole history")
SLOWEST_SHOWN = 12


def run(data: Path) -> dict[str, Any]:
    with ExitStack() as afterwards:
        kept = os.environ.get("CALLQA_BENCHMARK_KEEP")
        folder = Path(kept or afterwards.enter_context(TemporaryDirectory())).resolve()
        parts = {
            Site(folder, "PostgreSQL", CALLS): ("pages", "exports", "crowd"),
            Site(folder, "PostgreSQL", CALLS // 10): ("pages", "baseline"),
            Site(folder, "SQLite", CALLS // 10): ("pages", "crowd"),
        }
        found: dict[str, Findings] = {}
        for site in parts:
            if not kept:
                afterwards.callback(site.remove)
            print(f"Preparing {site}", flush=True)
            site.prepare()
        for site, own in parts.items():
            print(f"Measuring {site}", flush=True)
            found[str(site)] = site.run("timing:measure", *own)
    return _figures(found)


def _figures(found: dict[str, Findings]) -> dict[str, Any]:
    whole, tenth, sqlite = found.values()
    p95, growth = {}, {}
    for kind in KINDS:
        by_site = [each.percentiles(kind, 95) for each in found.values()]
        # The quickest loads, since the largest of 300 ratios would otherwise measure only noise.
        before, after = tenth.quickest(kind), whole.quickest(kind)
        ratios = {page: after[page] / before[page] for page in after if page in before}
        slowest = sorted(by_site[0], key=lambda page: -max(own.get(page, 0) for own in by_site))
        steepest = max(ratios, key=ratios.__getitem__)
        print_table(
            (f"{kind.capitalize()}: p95 in ms of {len(slowest)} pages", *found, "Growth"),
            [
                (page, *(round(own.get(page, np.nan), 0) for own in by_site), ratios.get(page))
                for page in dict.fromkeys([*slowest[:SLOWEST_SHOWN], steepest])
            ],
        )
        p95[kind] = {
            site: round(max(own.values()))
            for site, own in zip(found, by_site, strict=True)
            if not found[site].is_baseline
        }
        growth[kind] = round(ratios[steepest], 2)
    _print_rows("Export of a month", whole.exports)
    crowds = {site: each.crowd for site, each in found.items() if each.crowd}
    _print_rows("At once", crowds)
    errors = [error for each in found.values() for error in each.errors]
    print("Not timed, since no role could open them:", ", ".join(whole.not_timed) or "none")
    print("Errors:", *errors or ["none"], sep="\n  ")
    return {
        "work_p95_ms": max(p95["work"].values()),
        "report_p95_ms": max(p95["report"].values()),
        "other_p95_ms": max(p95["other"].values()),
        "errors": len(errors),
        "growth_ratio": max(growth[kind] for kind in KINDS if kind != "whole history"),
        "export_growth_mb": round(max(each["growth_mb"] for each in whole.exports.values()), 1),
        "p95_ms": p95,
        "growth": growth,
        "pages": sum(map(len, sqlite.times.values())),
        "exports": whole.exports,
        "crowd": crowds,
        "not_timed": whole.not_timed,
    }


def _print_rows(title: str, rows: dict[str, dict[str, float]]) -> None:
    names = next(iter(rows.values()))
    print_table((title, *names), [(name, *row.values()) for name, row in rows.items()])
