"""What the pages say of a call that is unread, in doubt or capped."""

from callqa.reviews.models import QueueEntry
from callqa.reviews.sheet import CallSheet
from tests.factories import GOOD_CALL, SWEARING_CALL, scored_call, work
from tests.reader import PROMISE, SNIDE


def with_agent_saying(line):
    return GOOD_CALL.replace("Customer: That is great", f"Agent: {line}\nCustomer: That is great")


def test_an_unread_call_has_no_score_anywhere(agent, supervisor, client_of):
    call = scored_call(agent, is_read=False)
    assert "Not read yet" in client_of(supervisor).get("/queue/").text
    client, address = client_of(agent), f"/api/v1/calls/{call.pk}/"
    page = client.get(call.get_absolute_url()).text
    assert "Not read yet" in page
    assert '<strong class="score ">–</strong>' in page
    assert "pass mark is" not in page
    for listing in ("/my-calls/?show=all", "/search/?q=refund"):
        rows = client.get(listing).text
        assert call.get_absolute_url() in rows
        assert 'class="score ' not in rows
    assert client.get("/", follow=True).context["scores"].automatic["average"] is None
    assert call.queue_entry.automatic_score is None
    assert client.get(address).json()["standing"]["score"] is None
    assert client.get(f"{address}evaluations/").json()["automatic"]["score"] is None

    work()
    assert QueueEntry.objects.get().score > 80


def test_an_unsure_answer_shows_the_line_in_doubt(agent, supervisor, client_of):
    call = scored_call(agent, with_agent_saying(SNIDE))
    sheet = client_of(supervisor).get(call.get_absolute_url()).context["sheet"]
    doubted = [row for row in sheet.rows if SNIDE in [cue.words for cue in row.cues]]
    assert {row.value for row in doubted} == {"unsure"}


def test_the_sum_says_that_a_critical_failure_limits_the_score(agent, supervisor, client_of):
    call = scored_call(agent, with_agent_saying(PROMISE))
    page = client_of(supervisor).get(call.get_absolute_url()).text
    assert "a critical failure limits the score to <strong>60</strong>" in page


def test_a_call_that_is_too_short_shows_no_score(agent, supervisor, client_of):
    call = scored_call(agent, "Agent: Hello, this is Dana.\nCustomer: Sorry, wrong number.")
    for person in (supervisor, agent):
        page = client_of(person).get(call.get_absolute_url()).text
        assert '<strong class="score ">–</strong>' in page
        assert "There is no automatic score: too short." in page


def test_the_form_says_whose_words_are_missing(agent, supervisor, client_of):
    call = scored_call(agent, "Customer: Hello? Is anybody there?")
    page = client_of(supervisor).get(call.get_absolute_url()).text
    assert "No words of the agent were found" in page


def test_a_score_just_under_the_pass_mark_is_not_rounded_up_to_it(agent, client_of, monkeypatch):
    monkeypatch.setattr(CallSheet, "value", 79.6)
    page = client_of(agent).get(scored_call(agent).get_absolute_url()).text
    assert '<strong class="score fail">79.6</strong>' in page


def test_the_page_warns_that_submitting_confirms_an_auto_fail(agent, supervisor, client_of):
    call, client = scored_call(agent, SWEARING_CALL), client_of(supervisor)
    work()
    assert "Submitting confirms it" in client.get(call.get_absolute_url()).text
    answer = {"key": "no_profanity", "value": "yes"}
    changes = client.post(f"{call.get_absolute_url()}answer/", answer).text
    assert "Every change is saved" in changes
