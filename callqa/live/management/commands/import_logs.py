from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from callqa.live.logs import import_file, new_import
from callqa.live.training import train
from callqa.trained.models import ModelKind


class Command(BaseCommand):
    help = "Import logs of a bot's dialogues, and train its early warning on all that are here."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        layout = "{percentage:3.0f}% {desc}"
        with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:

            def show(share: float, doing: str) -> None:
                if not bar.disable:
                    bar.set_description_str(doing, refresh=False)
                    bar.update(share - bar.n)

            batches = [(new_import(path.name), path) for path in options["files"]]
            were_read = [import_file(batch, path, show) for batch, path in batches]
            run = train(ModelKind.BOT_WARNING, show) if any(were_read) else None
        for batch, _ in batches:
            self.stdout.write("\n  ".join([f"{batch.name}: {batch.summary}", *batch.problems]))
        if run:
            self.stdout.write(f"{run.get_outcome_display()}. {run.reason}")
        if not all(were_read):
            raise CommandError("Not every file could be read.")
