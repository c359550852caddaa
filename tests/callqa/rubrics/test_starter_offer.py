import re

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from callqa.rubrics.drafts import edit, publish_draft, start_rubric
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.versions import current_version, shipped_rubrics
from ml.rubric.editing import fingerprint
from tests.callqa.operations.elsewhere import released_installation
from tests.factories import person

OFFER = "Your scores do not use the reader yet"
WITHOUT_HEADS = """\
key: support
title: Our own form
children: [{key: greets, title: Greeted, rule: greeting}]
tags: [{key: greeting, title: Greets, phrases: [hello]}]
"""


@pytest.fixture
def main(db):
    return RubricVersion.objects.create(number=1, text=WITHOUT_HEADS).series


def rubrics_page(client):
    return client.get(reverse("rubrics:rubric")).text


def accept(client, page):
    seen = re.search(r'name="seen" value="(\w+)"', page)[1]
    back = {"Referer": reverse("rubrics:rubric")}
    return client.post(reverse("rubrics:draft_starter"), {"seen": seen}, follow=True, headers=back)


def test_a_new_installation_is_offered_nothing(admin, client_of):
    assert OFFER not in rubrics_page(client_of(admin))


def test_the_starter_becomes_a_draft_and_the_offer_ends_when_it_is_published(
    main, admin, client_of
):
    client = client_of(admin)
    assert OFFER in client.get(main.get_absolute_url()).text
    page = rubrics_page(client)
    assert "Make the new starter a draft" in page
    assert "Nothing is published yet" in accept(client, page).text
    assert (Series.main().working, current_version().text) == (shipped_rubrics()[0], WITHOUT_HEADS)
    page = rubrics_page(client)
    assert "Try the draft" in page
    assert reverse("rubrics:draft_starter") not in page
    publish_draft(main, admin, fingerprint(shipped_rubrics()[0], whole=True))
    assert OFFER not in rubrics_page(client)


def test_a_draft_begun_since_the_page_was_shown_is_not_overwritten(main, admin, client_of):
    client = client_of(admin)
    page = rubrics_page(client)
    edit(main, admin, lambda rubric: rubric.model_copy(update={"pass_mark": 70}))
    assert "was changed by someone else" in accept(client, page).text
    assert Series.main().working.pass_mark == 70


def test_only_a_published_rubric_with_a_head_ends_the_offer(main, admin, client_of):
    other = start_rubric("Debts", shipped_rubrics()[1], admin)
    assert OFFER in rubrics_page(client_of(admin))
    publish_draft(other, admin, fingerprint(other.working, whole=True))
    assert OFFER not in rubrics_page(client_of(admin))


def test_a_released_installation_keeps_its_versions_and_is_warned_about_its_draft(db, tmp_path):
    with released_installation(tmp_path / "home"):
        call_command("migrate", verbosity=0, skip_checks=True)
        published = list(RubricVersion.objects.values_list("number", "text"))
        client = Client()
        client.force_login(person("New Admin", "admin"))
        page = rubrics_page(client)
        assert "“Shop, second draft” has unpublished edits, which would be lost" in page
        assert Series.main().working.title == "Shop, second draft"
        assert "Did not mislead or pressure" in accept(client, page).text
        assert Series.main().working.tags == shipped_rubrics()[0].tags
        assert list(RubricVersion.objects.values_list("number", "text")) == published
