"""A candidate ranker, from reviews, marks, moves and imported scores."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from callqa.calls.models import Call, PastScore
from callqa.fields.scopes import versions_for
from callqa.learning.cross_fitting import cross_fitted_models
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, folds_against, is_held_out
from callqa.learning.submitted import comparable, latest_reviews, newest_rubrics, series_of
from callqa.outcomes.evidence import let_down_calls
from callqa.reviews.models import Reranking, Review
from callqa.rubrics.scopes import versions_in_use
from callqa.rubrics.versions import current_version
from callqa.scoring.assessment import load_calls
from callqa.trained.loading import load_ranker, unreliable_methods
from callqa.trained.models import ModelKind, ModelVersion, current
from ml.ranking.labels import Example, Mark, Move
from ml.ranking.ranker import Ranker
from ml.ranking.risk import rank
from ml.ranking.training import MIN_LABELS, concordance_of, train_ranker
from ml.rubric.form import Rubric
from ml.tagging.examples import UNTOUCHED_WEIGHT

# The newest of each, which bounds a run's time however long the history.
MAX_REVIEWS = 3000
MAX_PAST_SCORES = 2000
MAX_RERANKINGS = 1000
# With fewer calls held out, the gate cross-validates.
ENOUGH_HELD_OUT = 100
FOLDS = 5
ORDER = "Pairs of calls put in the right order"


def train(progress: Progress) -> Candidate:
    rubric = current_version().rubric
    examples, moves = ranking_set(progress)
    learning = [example for example in examples if not is_held_out(example.id)]
    held_out = [example for example in examples if is_held_out(example.id)]
    # The rest have only a survey score or a repeat call, which can teach but cannot test.
    moved = {call for move in moves for call in move}
    ranked = [
        example.id
        for example in learning
        if example.review
        or example.mark
        or example.imported_score is not None
        or example.id in moved
    ]
    progress(0.7, "Training the ranker")
    ranker = train_ranker(learning, moves, rubric)
    if ranker is None:
        raise TooLittle(
            f"The ranker needs {MIN_LABELS} reviews, marks or past scores that differ, besides"
            f" those held out. It has {len(ranked)}."
        )
    sentences = current(ModelKind.SENTENCES)
    data = {
        "reviews": sum(example.review is not None for example in examples),
        "marks": sum(example.mark is not None for example in examples),
        "moves": len(moves),
        "past scores": sum(example.imported_score is not None for example in examples),
        "survey scores and repeats": sum(example.let_down is not None for example in examples),
        "calls held out": len(held_out),
    }
    settings = {
        "rubrics": ", ".join(sorted({(each.rubric or rubric).title for each in examples})),
        "sentence models": sentences.number if sentences else "none",
        "features": len(ranker.terms),
        "share of each call's risk": f"{ranker.trust:.0%}, and the rest is as without a ranker",
        "weights of P(bad), questions and TAABLM": ", ".join(f"{w:.2f}" for w in ranker.blend),
    }

    def compare(rival: ModelVersion | None) -> list[Figure]:
        progress(0.8, "Trying the ranker on calls that it has not seen")
        tests = [(example, ranker) for example in held_out]
        for fold in folds_against(rival, ranked, FOLDS) if len(held_out) < ENOUGH_HELD_OUT else ():
            # The held-out calls make up for the fold, so it learns from as many as the candidate.
            if stand_in := train_ranker([e for e in examples if e.id not in fold], moves, rubric):
                tests += [(example, stand_in) for example in learning if example.id in fold]
        before = load_ranker(rival.folder) if rival else None
        old = _order([(example, before) for example, _ in tests], moves, rubric)
        if old is None or (new := _order(tests, moves, rubric)) is None:
            return []
        return [Figure(ORDER, old, new, len(tests), in_turn=len(tests) > len(held_out))]

    return Candidate(data, settings, compare, ranker.save, [each.id for each in learning])


def _order(
    tests: Sequence[tuple[Example, Ranker | None]], moves: Sequence[Move], rubric: Rubric
) -> float | None:
    """How often the worse of two calls gets the higher risk, each from the ranker beside it."""
    risks = [rank(e.dialogue, e.rubric or rubric, e.findings, own).value or 0.0 for e, own in tests]
    return concordance_of(risks, [example for example, _ in tests], moves) if tests else None


def ranking_set(progress: Progress) -> tuple[list[Example], list[Move]]:
    """The calls that people have ranked in any way, each assessed by its own rubric."""
    latest = list(latest_reviews()[:MAX_REVIEWS])
    reviews = {r.call_id: (r, label) for r, label in zip(latest, comparable(latest), strict=True)}
    past_scores, (marks, moves) = _past_scores(), _rerankings()
    let_down = {call: was for call, was in let_down_calls().items() if not is_held_out(call)}
    ids = {*reviews, *past_scores, *marks, *let_down, *(call for move in moves for call in move)}
    scorable = Call.objects.filter(state=Call.State.READY, not_scorable="")
    calls = [call for _, call in sorted(scorable.in_bulk(ids).items())]
    if not calls:
        return [], []
    versions, rubrics, examples = versions_for(calls, versions_in_use()), newest_rubrics(), []
    for done, loaded in enumerate(load_calls(calls, cross_fitted_models(unreliable_methods()))):
        progress(0.7 * done / len(calls), "Reading calls for the ranker")
        call = loaded.call
        review, label = reviews.get(call.pk, (None, None))
        if review:
            rubric = rubrics[series_of(review)]
        elif version := versions[call.pk]:
            rubric = version.rubric
        else:
            continue
        assessment = loaded.assess(rubric, explain=False)
        if assessment.unscorable:
            continue
        example = Example(
            call.pk,
            loaded.assessor.dialogue,
            assessment.findings,
            review=label,
            imported_score=None if review else past_scores.get(call.pk),
            mark=None if review else marks.get(call.pk),
            weight=_trust(review) if review else 1,
            rubric=rubric,
            let_down=let_down.get(call.pk),
        )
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
