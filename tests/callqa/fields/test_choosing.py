from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from callqa.calls.models import Call
from callqa.erasure.erasing import erase_calls
from callqa.fields.choosing import add_field, filling, remove_field
from callqa.fields.models import FIELD_COLUMNS, CallField, FieldValue
from callqa.intake.masking import masked_fields
from callqa.jobs.models import Job
from callqa.jobs.worker import run_pending
from callqa.refusal import Refusal
from callqa.reports.field_values import forget_unused_values
from callqa.reports.models import Fact
from callqa.reviews import tasks
from ml.redaction.kinds import Kind
from tests.factories import scored_call


def found(client, **filters):
    page = client.get(reverse("reports:search"), filters)
    return {result.fact.pk for result in page.context["found"].results}


def test_stored_calls_get_a_new_field_newest_first(
    agent, admin, supervisor, client_of, monkeypatch
):
    monkeypatch.setattr(tasks, "AT_ONCE", 2)
    records = [{"wrap_up_code": "Sale"}, {"Wrap-up Code": " SALE\xa0"}, {"WrapUpCode": "Refund"}]
    oldest, older, newest = (scored_call(agent, fields=record) for record in records)
    page = client_of(admin).post(reverse("fields:fields"), {"header": "Wrap-up code"}, follow=True)
    assert "2 values in 3 calls" in page.text
    tasks.fill_details(filling().get())
    client = client_of(supervisor)
    assert found(client, field_wrap_up_code="sale") == {older.pk}
    assert "still getting" in client.get(reverse("reports:reports"), {"by": "mood"}).text
    run_pending()
    assert found(client, field_wrap_up_code="sale") == {oldest.pk, older.pk}
    assert found(client, field_wrap_up_code="Refund") == {newest.pk}
    assert not filling().exists()


def test_calls_from_before_an_upgrade_get_their_details(agent):
    scored_call(agent, direction="inbound")
    Fact.objects.update(direction="", duration=None)
    migration = import_module("callqa.fields.migrations.0002_fill_details")
    migration.fill_later(apps, SimpleNamespace(connection=connection))
    tasks.fill_details(filling().get())
    assert Fact.objects.values_list("direction", "duration").get() == ("inbound", 60)


def test_a_column_that_may_name_customers_is_refused_and_not_shown(admin, client_of):
    Call.objects.bulk_create(
        Call(
            fingerprint=n,
            fields={"Contact": f"Ms Okoro-{n}", "Card": Kind.CARD.mask, "Line": "Gold"},
        )
        for n in range(30)
    )
    page = client_of(admin).get(reverse("fields:fields")).text
    assert "Gold" in page
    assert "Okoro" not in page
    for header, why in {"contact": "a value of their own", "Card": "personal data"}.items():
        with pytest.raises(Refusal, match=why):
            add_field(header, admin)


def test_survey_answers_cannot_be_a_field(admin):
    with pytest.raises(Refusal, match="holds survey answers"):
        add_field("CSAT (1-5)", admin)


def test_masking_names_spares_the_name_of_a_queue():
    record = {"Queue name": "Billing", "Customer name": "Ada Okoro"}
    assert masked_fields(record, names=True) == {"Queue name": "Billing", "Customer name": "[name]"}


def test_fields_keep_apart_from_each_other_and_from_other_filters(admin, client_of):
    reason, symbol, russian = (add_field(name, admin) for name in ("Reason", "#", "Очередь"))
    assert (reason.title, reason.name) == ("Reason (record)", "field_reason")
    assert (symbol.name, russian.name) == ("field_field_2", "field_очередь")
    client_of(admin).post(reverse("fields:rename", args=[reason.pk]), {"title": "mood"})
    client_of(admin).post(reverse("fields:rename", args=[symbol.pk]), {"title": "Line"})
    assert [str(each) for each in CallField.objects.all()] == [reason.title, "Line", "Очередь"]
    with pytest.raises(Refusal, match="already the field"):
        add_field("REASON", admin)
    for number in range(len(FIELD_COLUMNS) - 3):
        add_field(f"Column {number}", admin)
    with pytest.raises(Refusal, match="Remove one first"):
        add_field("One more", admin)


def test_a_removed_field_leaves_no_values_and_its_filter_is_refused(
    queue_field, agent, admin, supervisor, client_of
):
    scored_call(agent, fields={"Queue": "Billing"})
    remove_field(queue_field, admin)
    assert not FieldValue.objects.exists()
    assert add_field("Product", admin).column == queue_field.column
    client = client_of(supervisor)
    assert found(client, field_product="Billing") == set()
    page = client.get(reverse("reports:search"), {"field_queue": "Billing"})
    assert page.context["found"] is None
    assert "no such field" in page.text


def test_a_value_goes_with_its_last_call(queue_field, agent, admin):
    queues = ("Okoro estate", "Billing", "Billing")
    rare, common, _ = (scored_call(agent, fields={"Queue": queue}) for queue in queues)
    erase_calls([rare.pk, common.pk], admin)
    assert Job.objects.filter(name="reports.forget_values").exists()
    forget_unused_values()
    assert list(FieldValue.objects.values_list("pk", "text")) == [
        (Fact.objects.get().field_1, "Billing")
    ]


def test_values_are_suggested_only_from_calls_that_one_may_see(
    queue_field, agent, supervisor, outsider, client_of
):
    scored_call(agent, fields={"Queue": '"><b>Billing'})
    url = reverse("reports:field_values")
    assert 'value="&quot;&gt;&lt;b&gt;Billing"' in client_of(supervisor).get(url).text
    assert "Billing" not in client_of(outsider).get(url).text
