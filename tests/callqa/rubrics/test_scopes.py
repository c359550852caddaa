from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import Team
from callqa.calls.models import Call
from callqa.jobs.worker import run_pending
from callqa.live.dialogues import close, take_turn
from callqa.live.models import LiveDialogue
from callqa.refusal import Refusal
from callqa.reviews.corrections import change_agent
from callqa.reviews.holds import hold
from callqa.reviews.models import QueueEntry
from callqa.reviews.queue import Queue
from callqa.rubrics.drafts import publish_draft, start_rubric
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import (
    OUT_OF_SCOPE,
    all_rubrics,
    put_first,
    scope_state,
    set_scope,
    versions_in_use,
)
from callqa.rubrics.versions import current_version, shipped_rubrics
from ml.escalation.turns import Turn
from ml.rubric.editing import fingerprint
from tests.factories import person, scored_call


def published(title, admin, **scope):
    survey = next(rubric for rubric in shipped_rubrics() if rubric.key == "outbound_survey")
    series = start_rubric(title, survey, admin)
    set_scope(series, scope_state(series), **scope)
    publish_draft(series, admin, fingerprint(series.working, whole=True))
    return series


def scored_by(call):
    return call.prefills.get().version.rubric.title


def test_the_first_rubric_that_covers_a_call_scores_it(agent, admin):
    outbound = published("Outbound", admin, directions=["outbound"])
    published("Leeds", admin, sites=["Leeds"], teams=[agent.team_id])
    both = scored_call(agent, direction="outbound", site="LEEDS")
    no_team = scored_call(site="Leeds")
    assert (scored_by(both), scored_by(no_team)) == ("Leeds", "Customer support")
    put_first(outbound)
    run_pending()
    assert scored_by(both) == "Outbound"
    assert current_version().rubric.title == "Customer support"


def test_a_centres_own_rubric_can_take_the_starters_place(agent, admin, client_of):
    client, own = client_of(admin), published("Ours", admin)
    outbound = published("Outbound", admin, directions=["outbound"])
    narrow, whole = (reverse("rubrics:make_main", args=[each.pk]) for each in (outbound, own))
    page = client.get(reverse("rubrics:rubric")).text
    assert (narrow in page, whole in page) == (False, True)
    assert "in use for all calls" in client.post(narrow, follow=True).text

    assert "“Customer support” is retired" in client.post(whole, follow=True).text
    assert [version.series for version in versions_in_use()] == [outbound, own]
    assert (current_version().series, all_rubrics().title) == (own, "Ours")
    assert scored_by(scored_call(agent)) == "Ours"


def test_a_call_outside_every_scope_waits_for_a_rubric(agent, admin, supervisor, client_of):
    main = current_version().series
    set_scope(main, scope_state(main), directions=["inbound"])
    recent = scored_call(agent, direction="outbound")
    old = scored_call(agent, direction="outbound", started_at=timezone.now() - timedelta(days=90))
    entry = QueueEntry.objects.get(call=old)
    assert (old.state, entry.score, entry.reasons) == ("ready", None, [OUT_OF_SCOPE])
    for url in (reverse("reviews:queue") + "?show=not_scorable", recent.get_absolute_url()):
        assert OUT_OF_SCOPE in client_of(supervisor).get(url).text.lower()
    published("Outbound", admin, directions=["outbound"])
    run_pending()
    assert QueueEntry.objects.get(call=old).score is not None


def test_a_call_that_changes_team_changes_rubric(call, admin, supervisor):
    seller = person("Val Ortiz", "agent", team=Team.objects.create(name="Sales"))
    published("Sales", admin, teams=[seller.team_id])
    run_pending()
    change_agent(call, seller, supervisor, "wrong extension")
    run_pending()
    assert scored_by(call) == "Sales"


def test_tags_are_labelled_while_their_rubric_is_in_use(admin):
    series = published("Outbound", admin, directions=["outbound"])
    assert {"greeting", "recording_notice"} <= {tag.key for tag in all_rubrics().tags}
    set_scope(series, scope_state(series), is_active=False)
    assert all_rubrics() == Series.main().working


def test_a_bots_call_is_scored_only_by_a_rubric_for_bots(call, team, admin, supervisor, client_of):
    take_turn(supervisor, "bot-1", 1, Turn("How can I help?", "My router is dead."), team=team)
    close(LiveDialogue.objects.get())
    run_pending()
    bots = Call.objects.get(is_bot=True)
    assert (bots.queue_entry.score, bots.queue_entry.reasons) == (None, [OUT_OF_SCOPE])
    assert Queue(supervisor).totals["scored"] == 1
    assert "A bot took this call" in client_of(supervisor).get(bots.get_absolute_url()).text
    with pytest.raises(Refusal, match="no rubric for bots"):
        hold(bots, supervisor)
    assert published("Bots", admin, is_for_bots=True).scope == "All calls taken by bots"
    run_pending()
    assert (scored_by(bots), scored_by(call)) == ("Bots", "Customer support")
