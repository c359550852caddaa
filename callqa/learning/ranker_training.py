"""A candidate ranker, from reviews, marks, moves and imported scores."""

from collections import defaultdict
from statistics import fmean

from callqa.calls.models import Call, PastScore
from callqa.learning.cross_fitting import cross_fitted_models
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, is_held_out
from callqa.learning.submitted import latest_reviews
from callqa.reviews.models import Reranking, Review
from callqa.reviews.sampling import sampled
from callqa.rubrics.scopes import version_for, versions_in_use
from callqa.rubrics.versions import current_version
from callqa.scoring.assessment import load_calls
from callqa.trained.loading import load_ranker, unreliable_methods
from callqa.trained.models import ModelKind, current
from ml.ranking.labels import Example, Mark, Move
from ml.ranking.ranker import Ranker
from ml.ranking.training import MIN_LABELS, concordance, train_ranker
from ml.rubric.form import Rubric
from ml.tagging.examples import UNTOUCHED_WEIGHT

# The newest of each, which bounds a run's time however long the history.
MAX_REVIEWS = 3000
MAX_PAST_SCORES = 2000
MAX_RERANKINGS = 1000
ORDER = "Pairs of calls put in the right order"


def train(progress: Progress) -> Candidate:
    version = current_version()
    examples, moves = ranking_set(version.rubric, progress)
    learning = [example for example in examples if not is_held_out(example.id)]
    held_out = [example for example in examples if is_held_out(example.id)]
    progress(0.7, "Training the ranker")
    ranker = train_ranker(learning, moves, version.rubric)
    if ranker is None:
        raise TooLittle(
            f"The ranker needs {MIN_LABELS} reviews, marks or past scores that differ, besides"
            f" those held out. It has {len(learning)}."
        )
    sentences = current(ModelKind.SENTENCES)
    data = {
        "reviews": sum(example.review is not None for example in examples),
        "marks": sum(example.mark is not None for example in examples),
        "moves": len(moves),
        "past scores": sum(example.imported_score is not None for example in examples),
        "calls held out": len(held_out),
    }
    settings = {
        "rubric version": version.number,
        "sentence models": sentences.number if sentences else "none",
        "features": len(ranker.terms),
        "weights of P(bad), questions and TAABLM": ", ".join(f"{w:.2f}" for w in ranker.blend),
    }
    figures = _figures(ranker, held_out, moves, version.rubric)
    return Candidate(data, settings, figures, ranker.save, [int(each.id) for each in learning])


def _figures(
    ranker: Ranker, held_out: list[Example], moves: list[Move], rubric: Rubric
) -> list[Figure]:
    version = current(ModelKind.RANKER)
    rivals = (load_ranker(version.folder) if version else None, ranker)
    old, new = (concordance(each, held_out, moves, rubric) for each in rivals)
    if old is not None and new is not None:
        return [Figure(ORDER, old, new, len(held_out))]
    # Having no ranker has seen no call, so the first one can be tried on all of them in turn.
    if version is None and ranker.cold_start is not None and ranker.held_out is not None:
        return [Figure(ORDER, ranker.cold_start, ranker.held_out, ranker.calls, in_turn=True)]
    return []


def ranking_set(rubric: Rubric, progress: Progress) -> tuple[list[Example], list[Move]]:
    # A score under another rubric says nothing of how this one's answers go with bad calls.
    latest = latest_reviews().filter(prefill__version__series__is_main=True)[:MAX_REVIEWS]
    reviews = {review.call_id: review for review in latest}
    past_scores, (marks, moves) = _past_scores(), _rerankings()
    ids = {*reviews, *past_scores, *marks, *(call for move in moves for call in move)}
    scorable = Call.objects.filter(state=Call.State.READY, not_scorable="")
    calls = [call for _, call in sorted(scorable.in_bulk(ids).items())]
    in_use = versions_in_use()
    calls = [c for c in calls if c.pk in reviews or version_for(c, in_use) == in_use[-1]]
    if not calls:
        return [], []
    examples = []
    for done, loaded in enumerate(load_calls(calls, cross_fitted_models(unreliable_methods()))):
        progress(0.7 * done / len(calls), "Reading calls for the ranker")
        call, dialogue = loaded.call, loaded.assessor.dialogue
        assessment = loaded.assess(rubric, explain=False)
        if assessment.unscorable:
            continue
        if review := reviews.get(call.pk):
            label = sampled(review)
            example = Example(call.pk, dialogue, assessment.findings, label, weight=_trust(review))
        else:
            score, mark = past_scores.get(call.pk), marks.get(call.pk)
            example = Example(call.pk, dialogue, assessment.findings, None, score, mark)
        examples.append(example)
    return examples, moves


def _trust(review: Review) -> float:
    return 1 if any(answer.is_touched for answer in review.answers.all()) else UNTOUCHED_WEIGHT


def _past_scores() -> dict[int, float]:
    scores = defaultdict(list)
    newest = PastScore.objects.exclude(call=None).order_by("-pk")[:MAX_PAST_SCORES]
    for call, score in newest.values_list("call", "score"):
        scores[call].append(score)
    return {call: fmean(own) for call, own in scores.items()}


def _rerankings() -> tuple[dict[int, Mark], list[Move]]:
    """The marks that supervisors gave, by call id, and the moves that they made.

    People change their minds, so only the latest for a call or for a pair of calls counts.
    """
    marks, moves = {}, {}
    for each in reversed(list(Reranking.objects.order_by("-pk")[:MAX_RERANKINGS])):
        if each.kind not in (Reranking.Kind.UP, Reranking.Kind.DOWN):
            marks[each.call_id] = Mark(each.kind)
        elif each.past_id:
            pair = (each.call_id, each.past_id)
            moves[frozenset(pair)] = Move(*(pair if each.kind == Reranking.Kind.UP else pair[::-1]))
    return marks, list(moves.values())
