"""What pages and exports say of waiting, cut or undone work is true."""

from django.urls import reverse

from callqa.calls.models import Call
from callqa.notices.models import Delivery, Webhook
from callqa.reviews.models import QueueEntry, Reranking
from callqa.reviews.queue import Queue
from callqa.reviews.reranking import mark
from callqa.reviews.reviewing import void_review
from callqa.rubrics.versions import STARTER_RUBRIC, publish
from callqa.trained.models import ModelKind, ModelVersion
from ml.dialogue import SECOND_AGENT
from ml.ranking.wording import with_answer
from tests.factories import SWEARING_CALL, reviewed, scored_call, work


def test_the_worst_list_holds_every_suspected_auto_fail(agent, supervisor, client_of):
    suspected = {scored_call(agent, SWEARING_CALL).pk for _ in range(3)}
    scored_call(agent)
    assert {row.pk for row in Queue(supervisor).rows()} == suspected
    assert len(Queue(supervisor, show="best").rows()) == 1
    assert "with every suspected auto-fail" in client_of(supervisor).get("/queue/").text


def test_an_empty_queue_tells_of_transcripts_that_wait(call, supervisor, client_of):
    Call.objects.update(state="assessing")
    QueueEntry.objects.all().delete()
    assert "1 call is being transcribed or assessed" in client_of(supervisor).get("/queue/").text


def test_undo_says_what_it_undid(call, supervisor, client_of):
    mark(call, Reranking.Kind.BAD, supervisor)
    page = client_of(supervisor).post(reverse("reviews:undo_reranking")).text
    assert f"Undone: {call} was marked bad" in page


def test_an_export_links_to_the_address_that_is_served(call, supervisor, client_of):
    def exported(name, *arguments):
        url = reverse(f"reports:{name}", args=[*arguments, "csv"])
        reply = client_of(supervisor).get(url, headers={"Host": "localhost:8123"})
        return reply.getvalue().decode()

    assert f"http://localhost:8123/calls/{call.pk}/" in exported("export_search")
    assert '"percent"' in exported("export_report", "tags")


def test_an_agent_is_offered_no_tag_that_raises_an_alert(agent, supervisor, admin, client_of):
    title = "    title: Asks for identity\n"
    publish(STARTER_RUBRIC.read_text().replace(title, f"{title}    alert: true\n"), admin)
    scored_call(agent)
    for url in (reverse("reports:search"), reverse("reports:export_search", args=["csv"])):
        texts = [client_of(person).get(url).getvalue() for person in (supervisor, agent)]
        assert [b"Asks for identity" in text for text in texts] == [True, False]


def test_a_call_that_is_reviewed_before_it_is_read_is_announced_once(agent, supervisor):
    Webhook.objects.create(url="https://example.org/", review_submitted=False)
    call = scored_call(agent, is_read=False)
    reviewed(call, supervisor)
    assert Delivery.objects.get().body["type"] == "call.scored"
    void_review(call, supervisor, "Again")
    work()
    assert (call.prefills.get(is_current=True).awaits_reading, Delivery.objects.count()) == (
        False,
        1,
    )


def test_a_question_and_its_answer_read_as_a_sentence():
    assert (
        with_answer("Did the agent offer more help?", "no") == "Did the agent offer more help? No"
    )
    assert with_answer("Gave their name", "no") == "Gave their name: no"


def test_a_page_names_a_second_agent(call, supervisor, client_of):
    call.utterances.filter(position=7).update(speaker="other", voice=SECOND_AGENT)
    page = client_of(supervisor).get(call.get_absolute_url()).text
    assert "A second agent takes over" in page
    assert page.count("Agent 2") == 1


def test_older_model_versions_are_counted_and_can_be_shown(admin, client_of):
    for number in range(1, 9):
        ModelVersion.objects.create(kind=ModelKind.RANKER, number=number)
    client, url = client_of(admin), reverse("learning:models")
    assert "Show 2 older versions" in client.get(url).text
    assert client.get(url + "?all=1").text.count("<span>Version ") == 8
