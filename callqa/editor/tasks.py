from callqa.editor.lookalikes import find_lookalikes
from callqa.editor.models import Trial
from callqa.editor.trials import basis_of_trial, try_draft
from callqa.jobs.models import Job
from callqa.jobs.registry import job
from callqa.rubrics.models import Series
from ml.rubric.editing import fingerprint


@job("editor.try")
def try_out(this: Job, series: int, tag: str) -> None:
    if not (found := Series.objects.filter(pk=series).first()):
        return
    draft, trial = found.working, Trial.objects.filter(series=series, tag=tag)
    if not tag:
        basis = basis_of_trial(found)
        result = try_draft(found, draft, this.report).model_dump(mode="json")
        trial.update(result=result, tried=basis)
    elif own := next((each for each in draft.tags if each.key == tag and each.examples), None):
        trial.update(result=find_lookalikes(own), tried=fingerprint(own))
