"""`python -m benchmarks NAME [--data DIR] [--json] [--quick]`.

A benchmark is a module here with `run(data: Path) -> dict`. It prints its own tables and returns
the figures. Some also have `run_quick()`, a short version that needs no data.
"""

import argparse
import importlib
import json
import os
import pkgutil
from pathlib import Path


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = [m.name for m in modules if m.name not in {"__main__", "support"}]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("name", choices=names)
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(os.environ.get("CALLQA_BENCHMARK_DATA", "data")),
        help="the folder of public data sets described in docs/figures.md",
    )
    parser.add_argument("--json", action="store_true", help="end with the figures as one object")
    parser.add_argument("--quick", action="store_true", help="run the short version")
    arguments = parser.parse_args()
    module = importlib.import_module(f"benchmarks.{arguments.name}")
    if arguments.quick and not hasattr(module, "run_quick"):
        parser.error(f"{arguments.name} has no short version.")
    try:
        figures = module.run_quick() if arguments.quick else module.run(arguments.data)
    except FileNotFoundError as error:
        parser.error(f"{error}. Name the data folder with --data.")
    if arguments.json:
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
