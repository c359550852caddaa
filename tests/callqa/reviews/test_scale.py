import pytest

from callqa.reviews import scale
from callqa.reviews.models import Prefill, QueueEntry
from callqa.reviews.reranking import follow_new_risks
from callqa.rubrics.models import RubricVersion, Series
from tests.factories import reviewed, scored_call


@pytest.mark.parametrize(("fewest", "risk"), [(2, 0.7), (3, 0.3)])
def test_a_reviewed_call_is_placed_among_its_own_rubrics_scores_once_there_are_enough(
    fewest, risk, agent, supervisor, monkeypatch
):
    monkeypatch.setattr(scale, "FEWEST_SCORES", fewest)
    *strict, best, call = [scored_call(agent) for _ in range(4)]
    review = reviewed(call, supervisor)
    version = RubricVersion.objects.create(
        series=Series.objects.create(precedence=1), number=9, text=review.prefill.version.text
    )
    Prefill.objects.filter(call__in=strict).update(version=version)
    call.reviews.update(score=90)
    rows = zip([*strict, call, best], [40, 50, 90, 100], [0.7, 0.5, 0.3, 0.1], strict=True)
    for each, score, own_risk in rows:
        QueueEntry.objects.filter(call=each).update(score=score, risk=own_risk)
    follow_new_risks()
    assert QueueEntry.objects.get(call=call).sort_key == pytest.approx(risk, abs=1e-4)
