from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from callqa.judge.backends import base_model
from callqa.judge.heads import fit_into
from ml.reader.reading import ReaderUnavailable


class Command(BaseCommand):
    help = "Fit the reader's heads on the labelled calls that ship with CallQA, into a file."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining}") as bar:
                fit_into(file, base_model(), lambda share: bar.update(share - bar.n))
        except ReaderUnavailable as error:
            raise CommandError(error) from None
