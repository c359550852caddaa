from django.urls import reverse
from django.utils import timezone

from callqa.reasons.changes import correct_reason
from callqa.reasons.models import Reason
from callqa.reports.reasons import rising_reasons
from tests.callqa.reasons.factories import calling
from tests.callqa.reasons.test_reasons import api_of


def test_the_report_shows_each_reason_and_what_rose(agent, supervisor, outsider, team, client_of):
    bills, outage = (Reason.objects.create(name=name) for name in ("Bills", "Outage"))
    for reason, days_ago, count in ((bills, 10, 6), (bills, 1, 1), (outage, 1, 5)):
        for _ in range(count):
            correct_reason(calling(agent, "I need some help.", days_ago), reason, supervisor)
    client = client_of(supervisor)
    page = client.get(reverse("reports:report", args=["reasons"]))
    rising, overview = page.context["drawings"]
    [(name, (now, before), _)] = rising.table()
    assert (name, now.figure.basis, before.figure.basis) == (
        "Outage",
        "5 of 6 calls",
        "0 of 6 calls",
    )
    assert client.get(now.link).text.count('href="/calls/') == 5
    assert [(name, cells[0].figure.value) for name, cells, _ in overview.table()] == [
        ("Bills", 58.3),
        ("Outage", 41.7),
    ]
    assert ">15.0 s</a>" in page.text
    one = client.get(reverse("reports:report", args=["reasons"]), {"reason": outage.pk})
    assert [row.label for row in one.context["drawings"][0].panel.rows] == ["Outage"]
    export = client.get(reverse("reports:export_report", args=["reasons", "csv"]))
    assert b'"Outage","Average length","15.0","seconds","5"' in export.getvalue()

    today = timezone.localdate()
    assert [rise.reason for rise in rising_reasons(supervisor, today, [team])] == [outage]
    assert rising_reasons(outsider, today, [team]) == []
    [rise] = api_of(supervisor).get(reverse("api:reason-rising")).json()
    assert (rise["reason"]["name"], rise["calls"], rise["calls_before"]) == ("Outage", 5, 0)
