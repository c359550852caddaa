from callqa.editor.trials import try_draft
from callqa.jobs.worker import run_pending
from callqa.judge.trust import check_trust
from ml.rubric.file import read_rubric
from tests.callqa.judge.steps import RUBRIC, blind_reviews, judge_everything
from tests.factories import POOR_CALL, scored_call


def test_a_trial_keeps_the_answers_that_count_until_their_question_changes(
    server, rubric, agent, supervisor
):
    def tried(old, new):
        draft = read_rubric(RUBRIC.replace(old, new))
        result = try_draft(rubric.series, draft, lambda share, doing: None)
        [refunded] = (each for each in result.criteria if each.key == "refunded")
        return refunded

    blind_reviews(agent, supervisor, 20)
    scored_call(agent, POOR_CALL)
    judge_everything()
    check_trust()
    run_pending()
    asked = len(server.requests)

    kept = tried("title: Greeted", "title: Said hello")
    # The open call, and the seven reviewed ones without a refund.
    assert (kept.changes, dict(kept.answers)["No"]) == ([], 8)
    changes = tried("the second charge", "the money").changes
    assert sorted(changes) == [("No", "Unsure", 8), ("Yes", "Unsure", 13)]
    assert len(server.requests) == asked
