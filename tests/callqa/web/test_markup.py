"""Markup in what people say, type and name stays text: in pages, charts, headers and e-mail."""

import json
import re

import pytest
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.urls import reverse

from callqa.accounts.models import Team, User
from callqa.calibration.models import Round
from callqa.calls.models import Source
from callqa.coaching.actions import record
from callqa.intake.models import Import, ImportedFile
from callqa.live.models import LogImport
from callqa.notices.inbox import mail_notices, notify
from callqa.reports.catalogue import REPORTS
from callqa.reports.models import SavedFilter
from callqa.reviews.disputes import contest, decide
from callqa.reviews.reviewing import add_comment
from callqa.rubrics.versions import current_version, publish
from tests.callqa.permissions.test_every_url import CASES
from tests.callqa.web.visiting import each_case, elements, visit
from tests.factories import GOOD_CALL, reviewed, scored_call, work

KINDS = {"person", "team", "rubric", "speech", "id", "site", "file", "comment", "dispute", "name"}
# What the permission cases make for themselves.
NAMED_ROWS = {Source: "name", Import: "title", ImportedFile: "name", LogImport: "name"}
NAMED_ROWS |= {Round: "title", SavedFilter: "name"}


def markup(kind):
    """It ends an attribute however that is quoted, begins another, and opens an element."""
    return f"\"' marked <marked-{kind}>"


def mark(model, field, kind):
    model.objects.update(**{field: Concat(F(field), Value(markup(kind)))})


def marked_call(agent, external_id):
    speech = "\n".join(f"{line} {markup('speech')}" for line in GOOD_CALL.splitlines())
    named = {"external_id": external_id, "site": markup("site"), "file_name": markup("file")}
    return scored_call(agent, speech, fields={markup("name"): markup("name")}, **named)


@pytest.fixture
def world(people, colleague):
    mark(User, "name", "person")
    mark(Team, "name", "team")
    for row in filter(None, vars(people).values()):
        row.refresh_from_db()
    agent, supervisor = people.agent, people.supervisor

    def marked_title(line):
        return f"title: {json.dumps(line[1] + markup('rubric'))}"

    publish(
        re.sub(r"title: ([\w ]+)$", marked_title, current_version().text, flags=re.M), people.admin
    )
    people.call, people.heard = marked_call(agent, ""), marked_call(agent, markup("id"))
    add_comment(people.heard, supervisor, markup("comment"))
    reviewed(people.heard, supervisor, empathy="no", agent_name="no")
    decided = contest(people.heard, agent, "agent_name", "yes", markup("dispute"))
    decide(decided, colleague, "yes", markup("dispute"))
    contest(people.heard, agent, "empathy", "yes", markup("dispute"))
    record(agent, supervisor, "empathy", markup("rubric"), markup("comment"))
    people.upload = Import.objects.create(title=markup("name"), started_by=supervisor)
    people.upload.files.create(name=markup("file"), reason=markup("file"), outcome="failed")
    work()
    return people


def further_addresses(name, world):
    """Pages that show more than their permission case makes them."""
    return {
        "reviews:call": [world.heard.get_absolute_url()],
        "intake:import": [reverse("intake:import", args=[world.upload.pk])],
        "reviews:disputes": [f"{reverse('reviews:disputes')}?show=decided"],
        "reports:search": [f"{reverse('reports:search')}?q={q}" for q in ("sorry", markup("name"))],
        "reports:report": [reverse("reports:report", args=[report]) for report in REPORTS],
    }.get(name, [])


def places_of_live_markup(reply, text):
    if any("<marked" in value for value in reply.headers.values()):
        yield "a header"
    if "attachment" in reply.get("Content-Disposition", "") or hasattr(reply, "data"):
        # A download or the API's JSON, which holds text as it is and is never shown as a page.
        if "html" in reply["Content-Type"] and "<marked" in text:
            yield "a file"
        return
    if reply["Content-Type"] == "application/json":  # Fragments, for a script to insert.
        text = " ".join(map(str, json.loads(text).values()))
    if "<marked" in text:
        yield "an element"
    for _, attributes in elements(text):
        if "marked" in attributes:
            yield "an attribute"
        if "<marked" in json.dumps(json.loads(attributes.get("data-figure", "null"))):
            yield "a chart"


def test_markup_stays_text_on_every_page(world):
    live, shown, charted = set(), set(), set()
    for name, arguments, clients in each_case(world):
        for model, field in NAMED_ROWS.items() if arguments else ():
            mark(model, field, "name")
        for address in (reverse(name, args=arguments), *further_addresses(name, world)):
            for client in clients[:2]:
                reply, text = visit(client, CASES[name].method, address)
                live.update((address, place) for place in places_of_live_markup(reply, text))
                shown.update(re.findall(r"&lt;marked-(\w+)&gt;", text))
                for figure in re.findall(r'data-figure="([^"]*)"', text):
                    charted.update(re.findall(r"marked-(\w+)", figure))
    assert live == set()
    assert shown == KINDS
    assert charted >= {"person", "rubric"}


def test_e_mail_is_plain_text_and_a_name_adds_no_header(agent, settings, mailoutbox):
    settings.SENDS_MAIL, agent.username = True, "dana@example.org"
    notify([agent], f"Sam {markup('person')}\r\nBcc: otto@example.org", "/")
    mail_notices(agent)
    [sent] = [mail.message() for mail in mailoutbox]
    assert (sent.get_content_type(), sent["To"], sent["Bcc"]) == (
        "text/plain",
        agent.username,
        None,
    )
    assert markup("person") in sent.get_payload()


@pytest.mark.parametrize(
    "name", ["dana@example.org\nbcc: otto@example.org", "dana <otto@example.org>", "dana@ leeds"]
)
def test_a_sign_in_name_that_only_resembles_an_address_gets_no_mail(name):
    assert User(username=name).email == ""
