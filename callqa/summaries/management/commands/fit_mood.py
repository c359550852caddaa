from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from callqa.judge.heads import LABELLED_CALLS, heads_for
from ml.reader.labelled_calls import read_calls
from ml.reader.prompt import turns_of
from ml.reader.reading import DEFAULT_MODEL, ReaderUnavailable
from ml.reader.state_cache import StateCache
from ml.reader.states import Passage
from ml.speech.transcriber import default_cache
from ml.summaries.mood_fitting import fit_mood, held_out_readings, read_endings


class Command(BaseCommand):
    help = "Fit the mood model on the labelled calls that ship with CallQA, into a folder."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        calls = [call for call in read_calls(LABELLED_CALLS) if call.is_whole]
        cache = StateCache(DEFAULT_MODEL, default_cache() / "reader" / "states")
        passages = [Passage(turns_of(call.dialogue)) for call in calls]
        try:
            with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining}") as bar:
                states = cache.states(passages, lambda share: bar.update(share - bar.n))
        except ReaderUnavailable as error:
            raise CommandError(error) from None
        readings = held_out_readings(calls, states, heads_for(DEFAULT_MODEL))
        fit_mood(calls, readings, read_endings(LABELLED_CALLS)).save(folder)
