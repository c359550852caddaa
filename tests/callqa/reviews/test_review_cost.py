"""Each query costs a millisecond or more, and a busy centre's supervisors repeat these all day."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.factories import POOR_CALL, fill_in, scored_call

MOST_QUERIES = {"queue": 27, "next": 23, "call": 23, "answer": 11, "submit": 65}


def test_each_step_of_a_review_keeps_to_its_queries(agent, supervisor, client_of):
    for _ in range(10):
        scored_call(agent, POOR_CALL)
    client, counts = client_of(supervisor), {}

    def ask(send, view, *arguments, **values):
        with CaptureQueriesContext(connection) as queries:
            reply = send(reverse(f"reviews:{view}", args=arguments), values)
        assert reply.status_code < 400
        assert "Refused" not in reply
        counts[view] = sum("SAVEPOINT" not in each["sql"] for each in queries)

    ask(client.get, "queue")
    ask(client.post, "next")
    call = supervisor.reviews.get().call
    ask(client.get, "call", call.pk)
    ask(client.post, "answer", call.pk, key="greets", value="yes")
    fill_in(call, supervisor)
    ask(client.post, "submit", call.pk, text="Thank you.")
    assert {view: n for view, n in counts.items() if n > MOST_QUERIES[view]} == {}
