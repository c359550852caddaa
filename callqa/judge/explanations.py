"""The judge's reasoning, laid out for the review page."""

from dataclasses import dataclass

from callqa.calls.models import Utterance
from callqa.judge.backends import current_judge
from callqa.judge.models import Opinion, Waiting
from callqa.judge.opinions import problem_of
from callqa.reviews.models import Prefill, Review
from ml.assessment import NOT_APPLICABLE, Method
from ml.judge.judgement import points_of, questions_in
from ml.rubric.form import Criterion, PlanPoint


@dataclass(frozen=True)
class Explanation:
    # None while the judge has yet to answer.
    opinion: Opinion | None = None
    answer: str = ""
    # Its answer is the machine's on this form, and no mere suggestion.
    counts: bool = False
    points: tuple[tuple[PlanPoint, bool, list[Utterance]], ...] = ()
    is_delayed: bool = False


def explanations_of(
    prefill: Prefill, review: Review | None, is_supervisor: bool
) -> dict[str, Explanation]:
    """By criterion key. An agent is shown only the answers that count."""
    if review and review.hides_machine:
        return {}
    questions, judge = questions_in(prefill.version.rubric), current_judge().name
    opinions = Opinion.objects.filter(call=prefill.call_id, revision=prefill.call.revision)
    if review and review.submitted_at and review.is_submitted:
        # What the judge of the day had said, whichever has come since.
        opinions = opinions.filter(created_at__lte=review.submitted_at, is_lesson=False)
        is_waiting = False
    else:
        opinions = opinions.filter(judge=judge)
        is_waiting = is_supervisor and Waiting.objects.filter(call=prefill.call_id).exists()
    latest = {opinion.question: opinion for opinion in opinions.order_by("pk")}
    cited = {pk for opinion in latest.values() for _, ids in opinion.findings for pk in ids}
    utterances = Utterance.objects.defer("words").in_bulk(cited)
    awaited = Explanation(is_delayed=is_waiting and problem_of(judge) is not None)
    found = {}
    for digest, criterion in questions.items():
        machine = prefill.answers[criterion.key]
        if opinion := latest.get(digest):
            counts = machine["method"] == Method.JUDGE and machine["value"] == opinion.value
            counts = counts and machine["confidence"] is not None
            if counts or (is_supervisor and machine["value"] != NOT_APPLICABLE):
                found[criterion.key] = _explanation(criterion, opinion, counts, utterances)
        elif is_waiting and machine["value"] != NOT_APPLICABLE:
            found[criterion.key] = awaited
    return found


def _explanation(
    criterion: Criterion, opinion: Opinion, counts: bool, utterances: dict[int, Utterance]
) -> Explanation:
    titles = criterion.answer_titles
    points = tuple(
        (point, met, [utterances[pk] for pk in ids if pk in utterances])
        for point, (met, ids) in zip(points_of(criterion), opinion.findings, strict=False)
    )
    return Explanation(opinion, titles.get(opinion.value, ""), counts, points)
