import json
from functools import cache
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from callqa.intake.details import Details
from callqa.judge.backends import Local, untuned_judge
from callqa.rubrics.versions import STARTER_RUBRIC
from callqa.scoring.files import dialogues_in, starter_models
from callqa.scoring.hints import accusing_in
from callqa.web.templatetags.display import clock, percent, whole
from ml.assess import assess
from ml.assessment import Assessment
from ml.dialogue import Dialogue
from ml.errors import UnreadableFile
from ml.judge.chat import Unfinished
from ml.judge.judgement import Judgement, asked_in
from ml.reader.detection import NOT_READ
from ml.reader.reading import ReaderUnavailable, Reading
from ml.rubric.file import read_rubric
from ml.rubric.form import Rubric
from ml.speech.notes import notes_on
from ml.summaries.mood import shipped_mood_model
from ml.summaries.summary import summarise, summary_keys
from ml.tables.text import decode, read_bytes


class Command(BaseCommand):
    help = "Score recordings or transcripts and print the result. Nothing is stored."
    requires_system_checks: list[str] = []
    _is_reader_down = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--rubric", type=Path, default=STARTER_RUBRIC, metavar="FILE")
        parser.add_argument("--agent-channel", choices=["left", "right"], default="left")
        parser.add_argument("--language", default="en", help="a code such as de, or '' to detect")
        parser.add_argument("--json", action="store_true", help="one object a line")

    def handle(self, *args: Any, files: list[str], **options: Any) -> None:
        rubric = _read(options["rubric"])
        details = Details(agent_channel=options["agent_channel"], language=options["language"])
        models = cache(lambda: starter_models(rubric, self._say_once_that_it_trains))
        failed = False
        dialogues = dialogues_in([*map(Path, files)], details, accusing_in([rubric]))
        for file, dialogue in zip(files, dialogues, strict=True):
            if isinstance(dialogue, UnreadableFile):
                failed, error = True, dialogue.naming(file)
                if options["json"]:
                    self.stdout.write(json.dumps({"file": file, "error": error}))
                else:
                    self.stderr.write(error)
            else:
                reading, judgements = self._read_call(dialogue, rubric)
                found = assess(dialogue, rubric, models(), judgements=judgements, reading=reading)
                why = reading.doubt if reading else NOT_READ
                # Without this, an empty list of alerts would pass for a call that has none.
                doubt = {"doubt": why} if why else {}
                notes = notes_on(dialogue, details.agent_channel)
                about = _summary(dialogue, reading)
                if options["json"]:
                    scored = _as_json(file, dialogue, found, notes)
                    self.stdout.write(json.dumps(scored | about | doubt))
                else:
                    notes += about["summary"].splitlines()
                    self.stdout.write(_as_text(file, dialogue, found, rubric, notes))
            self.stdout.flush()
        if failed:
            raise SystemExit(1)

    def _read_call(
        self, dialogue: Dialogue, rubric: Rubric
    ) -> tuple[Reading | None, dict[str, Judgement]]:
        """Read a call as the worker does. What is out of reach leaves its answers unsure."""
        backend, criteria = untuned_judge(), list(asked_in(rubric).values())
        by_rules = assess(dialogue, rubric).findings.answers
        suspects = [span.utterance for c in criteria for span in by_rules[c.key].evidence]
        # A server is asked one thing at a time, so that one failure loses nothing else.
        rounds = [criteria] if isinstance(backend, Local) else [[], *([c] for c in criteria)]
        reading, judgements = None, dict[str, Judgement]()
        for number, asked in enumerate(rounds):
            if self._is_reader_down:
                break
            try:
                reader = backend.load(self._say_it_fits)
                new, found = reader.read(dialogue, asked, with_turns=not number, suspects=suspects)
            except ReaderUnavailable as error:
                self._is_reader_down = not isinstance(error, Unfinished)
                self.stderr.write(f"{error} Answers that need the reader are unsure.")
            else:
                reading = reading or new
                judgements |= {c.key: each for c, each in zip(asked, found, strict=True)}
        return reading, judgements

    def _say_it_fits(self, share: float) -> None:
        self.stderr.write(f"Fitting heads for this model, once: {share:.0%}", str, ending="\r")

    def _say_once_that_it_trains(self, share: float) -> None:
        if not share:
            self.stderr.write("Training the starter models, once. It takes about a minute.", str)


def _read(rubric: Path) -> Rubric:
    try:
        return read_rubric(decode(read_bytes(rubric)))
    except UnreadableFile as error:
        raise CommandError(error.naming(str(rubric))) from None


def _summary(dialogue: Dialogue, reading: Reading | None) -> dict[str, Any]:
    found = summarise(dialogue, reading, shipped_mood_model())
    return summary_keys(found.words(dialogue), found.resolution, found.mood_start, found.mood_end)


def _as_json(
    file: str, dialogue: Dialogue, assessment: Assessment, notes: list[str]
) -> dict[str, Any]:
    def rounded(number: float | None, digits: int = 2) -> float | None:
        return None if number is None else round(number, digits)

    return {
        "file": file,
        "duration": rounded(dialogue.duration),
        "language": dialogue.language,
        "notes": notes,
        "score": rounded(assessment.score),
        "risk": rounded(assessment.risk.value, 4),
        "utterances": [
            {"speaker": u.speaker, "start": rounded(u.start), "end": rounded(u.end), "text": u.text}
            | {"voice": u.voice, "doubtful": u.doubtful}
            for u in dialogue.utterances
        ],
        "answers": {
            key: {
                "answer": answer.value,
                "evidence": sorted({s.utterance for s in answer.evidence}),
            }
            for key, answer in assessment.findings.answers.items()
        },
        "alerts": [hit.tag for hit in assessment.alerts],
    }


def _as_text(
    file: str, dialogue: Dialogue, assessment: Assessment, rubric: Rubric, notes: list[str]
) -> str:
    if assessment.unscorable:
        verdict = f"not scorable: {assessment.unscorable}"
    else:
        verdict = (
            f"automatic score {whole(assessment.score)} "
            f"({percent(assessment.coverage)} of the form), risk {percent(assessment.risk.value)}"
        )
    lines = [f"{file}  {clock(dialogue.duration)}  {verdict}", *(f"  {note}" for note in notes)]
    for hit in assessment.alerts:
        said = " ".join(dialogue.utterances[span.utterance].text for span in hit.spans)
        lines.append(f'  alert  {hit.tag:<45} "{said}"')
    for criterion in rubric.criteria:
        answer = assessment.findings.answers[criterion.key]
        evidence = [answer.note] if answer.note else []
        evidence += [f'"{dialogue.utterances[s.utterance].text}"' for s in answer.evidence[:1]]
        lines.append(f"  {answer.value:<7}{criterion.title:<45} {'  '.join(evidence)}".rstrip())
    return "\n".join(lines) + "\n\n"
