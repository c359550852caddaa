from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from callqa.calls.keys import name_key
from callqa.calls.models import Call, Key
from callqa.erasure.erasing import Subject, erase
from callqa.intake.models import Import
from callqa.intake.tables.kinds import kind_of
from callqa.outcomes.models import CustomerOutcome, Survey
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from tests.callqa.intake.samples import everything_stored
from tests.factories import GOOD_CALL, person, scored_call

TABLE = "Call id,Date,CSAT (1-5),NPS,Comment\nA,2026-03-25,2,9,Ask for Zebedee\n"


def scores():
    rows = CustomerOutcome.objects.values_list(
        "call__external_id", "satisfaction", "recommendation"
    )
    return {name: tuple(both) for name, *both in rows}


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("Call id,CSAT", "surveys"),
        ("Contact ID,Agent,Timestamp,Phone,How satisfied were you?,Message", "records"),
        ("Call id,Timestamp,How satisfied were you?,Message", "surveys"),
        ("Call id,Response id,Browser,NPS", "surveys"),
        ("Call id,Agent,CSAT", "records"),
        ("Call id,Queue,NPS", "records"),
        ("Call id,Agent,QA score,CSAT", "scores"),
        ("Call id,Transcript,CSAT", "utterances"),
        ("Call id,Survey date,Rating", "surveys"),
        ("Call id,Agent,Start,Direction,CSAT", "records"),
        ("Call id,Agent,CSAT offered", "records"),
        ("Call id,Score,Reviewer,NPS", "scores"),
        ("Call id,Speaker,Text,CSAT", "utterances"),
    ],
)
def test_a_table_of_surveys_is_told_from_the_others(header, kind, tmp_path):
    (tmp_path / "a.csv").write_text(f"{header}\n{',x' * header.count(',')}\n")
    assert kind_of(Import(), tmp_path / "a.csv") == kind


def test_an_upload_gives_a_call_its_scores_and_changes_nothing_else(ring, admin, client_of):
    call = ring("a")
    sent = {"files": SimpleUploadedFile("export.csv", TABLE.encode())}
    page = client_of(admin).post(reverse("intake:upload"), sent, follow=True)
    assert "2 survey answers." in page.text
    assert scores() == {"a": (25, 9)}
    assert Call.objects.get().started_at == call.started_at
    assert "Zebedee" not in str(everything_stored())


def test_an_answer_waits_for_its_call(ring, tmp_path, capsys):
    (tmp_path / "export.csv").write_text(TABLE)
    call_command("ingest", tmp_path / "export.csv")
    assert "No call was found for 2 answers" in capsys.readouterr().err
    ring("a")
    assert scores() == {"a": (25, 9)}


def test_an_answer_finds_its_call_by_file_name_too(take):
    take("export.csv", "Call id,Recording,NPS\nX-1,/calls/monday.wav,3\n")
    take("monday.txt", GOOD_CALL)
    assert scores() == {"X-1": (None, 3)}


def test_the_latest_answer_counts_and_sending_it_again_changes_nothing(ring, take):
    ring("a")
    table = "Call id,Date,NPS\na,2026-03-26,10\na,2026-03-25,0\n"
    assert take("export.csv", table).outcome == "imported"
    assert take("export.csv", table).outcome == "duplicate"
    take("older.csv", "Call id,Date,NPS\na,2026-03-20,5\n")
    assert scores() == {"a": (None, 10)}
    take("corrected.csv", "Call id,NPS\na,7\n")
    assert scores() == {"a": (None, 7)}


def test_an_id_that_several_calls_have_needs_the_date(ring, take):
    for call in (ring("old", 40), ring("new", 5)):
        Key.objects.create(call=call, digest=name_key("0001"))
    day = timezone.localdate() - timedelta(days=38)
    file = take("export.csv", f"Call id,Date,NPS\n0001,,1\n0001,{day},8\n")
    assert scores() == {"old": (None, 8)}
    assert file.problems[0].startswith("export.csv, row 2: Several calls have this id")


def test_call_records_may_bring_their_scores_along(ring, take):
    ring("a")
    file = take("cdr.csv", "Call id,Direction,CSAT\na,outbound,5\n")
    assert (scores(), Call.objects.get().direction) == ({"a": (100, None)}, "outbound")
    assert "It also gave 1 survey answer." in file.doubts
    file = take("cdr.csv", "Call id,Direction,CSAT\na,inbound,3\n")
    assert (file.outcome, scores()) == ("imported", {"a": (100, None)})
    assert "does not show the scale" in file.doubts[0]


def test_records_with_a_survey_column_still_give_agents_but_no_answers_time(take, agent):
    take("a.txt", GOOD_CALL)
    take("b.txt", GOOD_CALL + "\nAgent: Goodbye.")
    take("cdr.csv", "Call id,Start\na,2026-03-24 09:00\n")
    rows = (f"{call},{agent.name},2026-03-25 18:00,9,Ask for Zebedee\n" for call in "ab")
    take("export.csv", "Call id,Agent,Timestamp,NPS,Comment\n" + "".join(rows))
    assert scores() == {"a": (None, 9), "b": (None, 9)}
    calls = Call.objects.order_by("external_id")
    assert [(call.agent, call.started_at.day) for call in calls] == [(agent, 24), (agent, 25)]
    assert "Zebedee" not in str(everything_stored())


def test_a_calls_record_does_not_give_its_answer_to_a_blind_reviewer(agent, supervisor, api_of):
    call = scored_call(agent)
    Call.objects.update(fields={"Queue": "Sales", "CSAT": "1"})
    url = reverse("api:call-detail", args=[call.pk])
    assert api_of(supervisor).get(url).json()["record"] == {"Queue": "Sales", "CSAT": "1"}
    Review.objects.filter(pk=hold(call, supervisor).pk).update(is_blind=True)
    assert api_of(supervisor).get(url).json()["record"] == {"Queue": "Sales"}


def test_nobody_scores_their_own_calls_or_another_teams(take, supervisor):
    player = person("Pat Lee", "supervisor", "agent", supervises_all=True)
    for user in (supervisor, player):
        assert "which only an admin" in take("export.csv", TABLE, by=user).reason
    file = take("cdr.csv", "Call id,Direction,CSAT\na,in,5\n", by=player)
    assert "survey answers were left out" in file.doubts[0]
    assert not Survey.objects.exists()


def test_erased_answers_go_and_do_not_come_back(ring, take, admin):
    ring("a")
    table = "Call id,NPS\na,1\nb,2\n"
    take("export.csv", table)
    erase(Subject(external_id="a"), 1, admin)
    take("export.csv", table)
    assert [survey.score for survey in Survey.objects.all()] == [2]
    erase(Subject(external_id="b"), 0, admin)
    assert not Survey.objects.exists()


def test_an_answer_that_crossed_its_call_is_matched_and_one_without_a_call_expires(ring, take, run):
    take("export.csv", "Call id,NPS\nlate,4\nnever,2\n")
    Survey.objects.filter(score=2).update(received_at=timezone.now() - timedelta(days=91))
    Key.objects.create(call=ring("a"), digest=name_key("late"))
    run("outcomes.match_surveys")
    assert (scores(), Survey.objects.count()) == ({"a": (None, 4)}, 1)


def test_the_api_takes_answers_and_lists_them_to_those_who_see_the_call(
    ring, api_of, admin, supervisor, outsider
):
    def send(by=admin, **values):
        sent = {"external_id": "a", "kind": "csat", "score": 2} | values
        reply = api_of(by).post(url, sent, content_type="application/json")
        return reply.status_code, reply.json()

    url = reverse("api:survey-list")
    assert send() == (400, {"best": ["Give the best answer, such as 5."]})
    assert send(best=5, score=6) == (400, {"score": ["The score is not between 1 and 5."]})
    assert send(best=5, score="NaN")[0] == send(kind="nps", best=5)[0] == 400
    assert send(supervisor, best=5)[0] == 403
    assert send(best=5) == (201, {"answer": "2 of 5", "is_waiting": True})
    assert api_of(supervisor).get(url).json()["results"] == []
    call = ring("a")
    assert send(best=5) == (200, {"answer": "2 of 5", "is_waiting": False})
    assert send(best=1, worst=5)[1]["answer"] == "2 of 5, where 1 is best"
    (listed,) = api_of(supervisor).get(url).json()["results"]
    assert (listed["call"], listed["score"]) == (call.pk, 75)
    assert (
        api_of(outsider).get(url).json()["results"]
        == api_of(admin).get(url).json()["results"]
        == []
    )
