"""An admin who changes the starter rubric and tries it, with the worker's models loaded."""

import time
from collections.abc import Callable

from benchmarks.support.promotion import store_calls
from benchmarks.support.stopwatch import timed
from callqa.accounts.models import User
from callqa.calls.models import Call, Utterance
from callqa.editor.comparison import Comparison
from callqa.editor.models import Trial
from callqa.editor.samples import search
from callqa.editor.trials import start_trial
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.rubrics.drafts import edit
from callqa.rubrics.models import Series
from callqa.scoring.assessment import assess_calls
from callqa.trained.starter import install_starter
from ml.patterns.tags import Tag
from ml.rubric.editing import with_part
from ml.rubric.form import Rubric


def measure(count: int) -> dict[str, float]:
    store_calls(count)
    install_starter()
    ids, series = list(Call.objects.values_list("pk", flat=True)), Series.main()
    assess_calls(ids)
    Job.objects.all().delete()
    figures = _seconds("baseline_", lambda: assess_calls(ids))
    draft = edit(series, User.objects.create(name="Ada", is_admin=True), _stricter)

    def trial() -> None:
        start_trial(series)
        run_pending([Lane.QUICK])

    figures |= _seconds("", trial)
    result = Comparison.model_validate(Trial.objects.get().result)
    typed = Tag(key="typed", title="Typed", phrases=("(sorry|apologi*) ... (wait|delay)",))
    figures |= _seconds("phrase_", lambda: search(typed, draft.terms))
    counts = {"calls": result.calls, "sentences": Utterance.objects.count()}
    return counts | {"changed_answers": result.changed_answers} | figures


def _stricter(rubric: Rubric) -> Rubric:
    silence = rubric.criterion("no_dead_air").model_copy(update={"rule": "longest_silence <= 4"})
    greeting = rubric.tag("greeting").model_copy(update={"phrases": ("good (morning|afternoon)",)})
    return with_part(with_part(rubric, silence), greeting)


def _seconds(prefix: str, work: Callable[[], object]) -> dict[str, float]:
    start = time.process_time()
    _, seconds = timed(work)
    return {f"{prefix}seconds": seconds, f"{prefix}cpu_seconds": time.process_time() - start}
