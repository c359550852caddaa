"""These run on SQLite and, with DATABASE_URL, on PostgreSQL, and must give the same on both."""

import pytest
from django.db import connection
from django.urls import reverse

from callqa.calibration.rounds import start_round
from callqa.calls.models import Call
from callqa.intake.admission import replace_transcript
from callqa.jobs.models import Job
from callqa.reports.models import Document
from callqa.reports.search import index
from callqa.reports.search import results as search
from callqa.reports.search.words import phrases_of
from callqa.reviews.corrections import change_agent
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.transcript_edits import correct_text, mask_words, swap_speakers
from callqa.rubrics.versions import current_version, publish
from ml.patterns.tags import Tag
from ml.rubric.editing import with_part
from ml.rubric.file import write_rubric
from tests.factories import GOOD_CALL, POOR_CALL, dialogue, person, reviewed, scored_call

SEARCH = reverse("reports:search")
ODD_CALL = """\
Agent: We’re refunding José's top-up to the café, don't worry.
Customer: To be or not to be, <b>that</b> is the question.
Agent: Straße near the zanzibar ﬁrm.
Agent: Closed today.
Customer: 我要退款 ПРИВЕТ"""


def found(client, **filters):
    results = client.get(SEARCH, filters).context["found"].results
    return [result.fact.pk for result in results]


def is_indexed(text, speaker=""):
    return Call.objects.filter(pk__in=index.calls_saying(phrases_of(text), speaker)).exists()


@pytest.mark.parametrize("most", [1000, -1], ids=["rare", "common"])
def test_words_and_phrases_match_by_the_same_rules_on_every_database(agent, monkeypatch, most):
    monkeypatch.setattr(index, "RARE_WORD_CALLS", most)
    monkeypatch.setattr(index, "RARE_PHRASE_CALLS", most)
    scored_call(agent, ODD_CALL)
    matching = [
        *("refund", "REFUNDED", "jose", "José’s", "cafe\u0301", "dont", "don’t", "we're"),
        *("top-up", '"top up"', "strasse", "firm", "привет", "退款", "question refund"),
        *('"to be or not to be"', "the", "“not to be”", '"near the', "NEAR OR NOT"),
    ]
    not_matching = [
        *("refun", "refun*", "refund elephant", '"up top"', '"be or to"', "款退", "x"),
        *('"firm closed"', '"firm x closed"', '"worry to be"', "refund OR elephant"),
        # Each two neighbouring words are said, but never all in a row.
        '"not to be or"',
    ]
    assert [text for text in matching if not is_indexed(text)] == []
    assert [text for text in not_matching if is_indexed(text)] == []
    assert is_indexed("refund", "agent")
    assert not is_indexed("refund", "customer")


def test_a_frequent_word_is_found_in_just_one_agents_calls(
    agent, teammate, supervisor, client_of, monkeypatch
):
    monkeypatch.setattr(index, "CALLS_OF_AN_AGENT", -1)
    own, other = (scored_call(who, ODD_CALL) for who in (agent, teammate))
    scored_call(agent)
    assert found(client_of(agent), q="zanzibar") == [own.pk]
    assert found(client_of(supervisor), q="zanzibar", agent=teammate.pk) == [other.pk]


def test_a_phrase_is_found_at_the_end_of_a_very_long_call(agent):
    call = Call.objects.create(fingerprint="long", agent=agent)
    replace_transcript(call, dialogue("Agent: " + "the end is " * 7000 + "the last word"))
    assert is_indexed('"is the last word"')
    assert not is_indexed('"the word"')


def test_any_typed_text_is_only_text(client_of, supervisor, call):
    client = client_of(supervisor)
    for text in [
        '"',
        '""',
        "*",
        "'",
        "\\",
        "%_",
        "a:b & !c <-> (",
        "^x NEAR(",
        "\u0301",
        "😀",
        "½",
    ]:
        assert client.get(SEARCH, {"q": text}).context["found"].results == []
    for wrong in [{"q": "a" * 201}, {"agent": "9" * 30}, {"until": "9999-12-31"}]:
        assert "notice error" in client.get(SEARCH, wrong).text


def test_hits_are_highlighted_safely_and_link_to_their_line(client_of, supervisor, agent):
    call = scored_call(agent, ODD_CALL)
    page = client_of(supervisor).get(SEARCH, {"q": '"or not" "not to" that'}).text
    assert "<mark>or not</mark><mark> to</mark> be, &lt;b&gt;<mark>that</mark>&lt;/b&gt;" in page
    assert f'href="{call.get_absolute_url()}#line-{call.utterances.get(position=1).pk}"' in page


def test_people_find_only_the_calls_that_they_may_see(client_of, call, teammate, outsider):
    assert found(client_of(call.agent), q="refund") == [call.pk]
    assert found(client_of(teammate), q="refund") == []
    assert found(client_of(outsider), q="refund") == []


def test_words_combine_with_every_filter(client_of, supervisor, agent, teammate):
    good = scored_call(agent, GOOD_CALL, site="Leeds")
    poor = scored_call(teammate, POOR_CALL, site="Manila")
    client, greets = client_of(supervisor), f"{current_version().series_id}.greets"
    assert found(client, q="refund", team=agent.team_id) == [poor.pk, good.pk]
    assert found(client, q="refund", until="2020-01-01") == []
    for filters in [
        {"speaker": "customer"},
        {"agent": teammate.pk},
        {"site": "manila"},
        {"highest": 79},
        {"tag": "brush_off"},
        {"answer": greets},
        {"answer": f"{greets}=no"},
    ]:
        assert found(client, q="refund", **filters) == [poor.pk], filters
    reviewed(poor, supervisor, greets="yes")
    assert found(client, answer=greets) == []
    assert found(client, scored="reviewed") == [poor.pk]


def test_a_search_says_when_it_lists_only_some(client_of, supervisor, call, monkeypatch):
    newer = scored_call(call.agent)
    monkeypatch.setattr(search, "MOST_LISTED", 1)
    assert found(client_of(supervisor), q="refund") == [newer.pk]
    assert "More than 1 calls" in client_of(supervisor).get(SEARCH, {"q": "refund"}).text


def test_the_index_follows_a_transcript_at_once(client_of, supervisor, outsider, agent):
    call = scored_call(agent, ODD_CALL)
    correct_text(call.utterances.get(position=3), "Open tomorrow.", supervisor)
    assert is_indexed("tomorrow")
    assert not is_indexed("closed")
    swap_speakers(call, supervisor)
    assert is_indexed("tomorrow", "customer")
    assert not is_indexed("tomorrow", "agent")
    seller = person("Sal Ortiz", "agent", team=outsider.supervised_teams.get())
    change_agent(call, seller, supervisor, "wrong extension")
    assert found(client_of(seller), q="tomorrow") == [call.pk]
    assert found(client_of(agent), q="tomorrow") == []
    call.utterances.all().delete()
    assert not is_indexed("tomorrow")


def test_a_masked_word_leaves_the_index_and_its_files(transactional_db, supervisor, agent):
    call = scored_call(agent, ODD_CALL)
    # Without the first letters, which an index may share with the term before.
    assert b"nzibar" in index_files()
    mask_words(call.utterances.get(position=2), 16, 24, supervisor)
    assert not is_indexed("zanzibar")
    assert "zanzibar" not in Document.objects.get().terms
    assert Job.objects.filter(name="reports.purge_index").exists()
    index.purge()
    assert b"nzibar" not in index_files()
    assert is_indexed("strasse")


def index_files():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT block FROM reports_index_data")
        else:
            cursor.execute("CHECKPOINT")
            cursor.execute("SELECT pg_read_binary_file(pg_relation_filepath('reports_index'))")
        return b"".join(block for (block,) in cursor.fetchall())


def test_a_tag_is_still_found_once_another_lies_within_it(client_of, supervisor, agent, admin):
    inner = Tag(key="welcome", title="Welcomes", parent="greeting", phrases=("welcome",))
    publish(write_rubric(with_part(current_version().rubric, inner)), admin)
    call = scored_call(agent)
    assert found(client_of(supervisor), tag="greeting") == [call.pk]


def test_a_blind_scorer_meets_the_call_nowhere(client_of, supervisor, colleague, call):
    other = scored_call(call.agent)
    Review.objects.filter(pk=hold(call, supervisor).pk).update(is_blind=True)
    assert found(client_of(supervisor), q="refund") == [other.pk]
    assert found(client_of(colleague), q="refund") == [other.pk, call.pk]
    start_round(colleague, "May", [supervisor], colleague, [other])
    supervisor.is_admin = True
    supervisor.save()
    client = client_of(supervisor)
    assert found(client) == []
    for name, arguments, filters in [
        ("export_search", ["csv"], {}),
        ("export_queue", ["csv"], {"show": "all"}),
        ("export_report", ["scores", "csv"], {}),
        ("export_report", ["tags", "csv"], {"totals": 1}),
    ]:
        export = client.get(reverse(f"reports:{name}", args=arguments), filters)
        assert len(export.getvalue().splitlines()) == 1


def test_a_filter_is_saved_replaced_and_deleted(client_of, supervisor, call):
    client, save = client_of(supervisor), reverse("reports:save_filter")
    client.post(f"{save}?q=cancel", {"name": "Mine"})
    page = client.post(f"{save}?q=refund&page=2&site=", {"name": "Mine"}, follow=True)
    client.post(f"{save}?lowest=many", {"name": "Wrong"})
    assert [(each.name, each.query) for each in supervisor.saved_filters.all()] == [
        ("Mine", "q=refund")
    ]
    assert '<a href="?q=refund" aria-current="page">Mine</a>' in page.text
    client.post(reverse("reports:delete_filter", args=[supervisor.saved_filters.get().pk]))
    assert not supervisor.saved_filters.exists()
