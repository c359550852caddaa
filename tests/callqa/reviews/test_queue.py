from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from callqa.reviews.queue import Queue, Show, take_next
from callqa.reviews.views import lists
from tests.factories import GOOD_CALL, POOR_CALL, SWEARING_CALL, reviewed, scored_call

POOR_BUT_POLITE = POOR_CALL.replace("That is not my problem, there is nothing I can do.", "No.")


def listed(user, **filters):
    return [row.call for row in Queue(user, **filters).rows()]


@pytest.fixture
def poor(agent):
    """The one poor call among ten."""
    for _ in range(9):
        scored_call(agent)
    return scored_call(agent, POOR_CALL)


def test_a_suspected_auto_fail_is_the_first_reason_however_little_it_weighs(agent, supervisor):
    call = scored_call(agent, POOR_BUT_POLITE.replace("Fine.", "This fucking system is slow."))
    reasons = call.queue_entry.reasons
    assert (reasons[0], len(set(reasons))) == ("swearing", 3)


def test_an_agent_reads_first_what_zeroed_the_call(call, agent, supervisor, client_of):
    reviewed(call, supervisor, no_profanity="no")
    page = client_of(agent).get(call.get_absolute_url()).text
    assert "Did not swear</a>: No. Otherwise the score would be 60" in page


def test_the_lists_hold_a_fifth_each(poor, supervisor):
    worst, best = listed(supervisor), listed(supervisor, show=Show.BEST)
    assert (len(worst), worst[0], len(best)) == (2, poor, 2)
    assert not set(worst) & set(best)
    assert len(listed(supervisor, show=Show.ALL)) == 10


@pytest.mark.parametrize("filters", [{}, {"show": "all"}, {"show": "best"}, {"severity": 4}])
def test_the_pages_hold_the_whole_list_once(poor, supervisor, client_of, monkeypatch, filters):
    monkeypatch.setattr(lists, "PAGE_SIZE", 4)
    reviewed(scored_call(poor.agent, SWEARING_CALL), supervisor, no_profanity="no")
    pages = [client_of(supervisor).get("/queue/", filters).context]
    while pages[-1]["page"].has_next():
        pages.append(
            client_of(supervisor).get("/queue/", filters | {"page": len(pages) + 1}).context
        )
    shown = [row.call for page in pages for row in page["rows"]]
    assert shown == listed(supervisor, **filters)
    assert pages[0]["page"].paginator.count == len(shown)


def test_the_choice_of_agents_keeps_names_as_text(agent, supervisor, client_of):
    agent.name = "<b>Dana</b>"
    agent.save()
    page = client_of(supervisor).get("/queue/", {"agent": agent.pk}).text
    assert f'<option value="{agent.pk}" selected>&lt;b&gt;Dana&lt;/b&gt;</option>' in page


def test_an_agents_worst_fifth_is_of_their_own_calls(poor, teammate, supervisor):
    theirs = scored_call(teammate)
    assert listed(supervisor, agent=teammate) == [theirs]


def test_a_suspected_auto_fail_goes_first(agent, supervisor):
    swearing = scored_call(agent, SWEARING_CALL)
    poor = scored_call(agent, POOR_BUT_POLITE)
    assert poor.queue_entry.score < swearing.queue_entry.score
    assert listed(supervisor, show=Show.ALL) == [swearing, poor]


def test_voicemails_and_ten_second_calls_stay_out(poor, agent, supervisor):
    voicemail = "Customer: Please leave a message after the tone.\nAgent: Please call us back."
    left_out = {scored_call(agent, voicemail), scored_call(agent, "Agent: Hello?")}
    assert not left_out & set(listed(supervisor, show=Show.ALL))
    assert set(listed(supervisor, show=Show.NOT_SCORABLE)) == left_out


def test_the_default_period_is_thirty_days(agent, supervisor):
    old = scored_call(agent, started_at=timezone.now() - timedelta(days=32))
    assert listed(supervisor) == []
    assert listed(supervisor, since=old.started_at.date(), until=old.started_at.date()) == [old]


def test_the_reviewed_score_takes_over_the_place(poor, agent, supervisor):
    overrated = scored_call(agent, GOOD_CALL)
    criteria = poor.prefills.get().version.rubric.criteria
    reviewed(poor, supervisor, **{criterion.key: criterion.best.key for criterion in criteria})
    reviewed(overrated, supervisor, no_profanity="no")
    worst = listed(supervisor, state="any")
    assert worst[0] == overrated
    assert poor not in worst
    assert listed(supervisor) == worst[1:]


def test_two_reviewers_are_given_different_calls(poor, supervisor, colleague):
    assert take_next(Queue(supervisor)) == poor
    assert take_next(Queue(colleague)) not in (poor, None)


def test_skipping_walks_the_list_once(poor, supervisor):
    seen, call = [], None
    while call := take_next(Queue(supervisor, show=Show.ALL), skipped=call):
        assert call not in seen
        seen.append(call)
    assert seen == listed(supervisor, show=Show.ALL)


def test_a_row_says_who_when_and_why(agent, supervisor, client_of):
    scored_call(agent, POOR_CALL, site="Leeds", external_id="<i>A-17</i>")
    page = client_of(supervisor).get(reverse("reviews:queue")).text
    for words in ("Dana Reyes", "Leeds", "&lt;i&gt;A-17", "0:40", "To review"):
        assert words in page
    assert Queue(supervisor).rows()[0].reasons[0].lower() in page.lower()


@pytest.mark.parametrize("query", ["team=x", "since=0001-01-01", "until=9999-12-31", "page=-4"])
def test_a_mistyped_filter_still_gives_the_page(call, supervisor, client_of, query):
    assert call.external_id in client_of(supervisor).get(f"/queue/?{query}").text


def test_the_queue_runs_as_many_queries_for_many_rows_as_for_one(call, supervisor, client_of):
    client = client_of(supervisor)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get("/queue/?show=all")
        return len(captured)

    for_one = queries()
    for _ in range(3):
        reviewed(scored_call(call.agent), supervisor)
    assert queries() == for_one
