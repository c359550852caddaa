import csv
import html
import io
import re
from datetime import UTC, datetime

import openpyxl
from django.urls import reverse
from python_calamine import CalamineWorkbook
from waitress.adjustments import Adjustments

from callqa.reports import exports
from callqa.web.downloads import as_csv, as_xlsx, send_export
from tests.factories import POOR_CALL, scored_call

TEXTS = ["=1+1", "{=1+1}", "@SUM(1)", "http://a.example", "007", "<r><t>a</r>", "a;=1\nb", "é"]


def test_text_stays_text_in_a_workbook():
    file = io.BytesIO(b"".join(as_xlsx([TEXTS, [1.5, None, "", "bell\x07"]])))
    texts, others = openpyxl.load_workbook(file).active.rows
    assert [(c.value, c.data_type, c.hyperlink) for c in texts] == [(t, "s", None) for t in TEXTS]
    assert [cell.value for cell in others[:3]] == [1.5, None, None]


def test_a_workbook_keeps_what_xml_cannot_hold():
    texts = ["bell\x07", "_x0041_", " a\r\nb ", "<&>"]
    file = io.BytesIO(b"".join(as_xlsx([texts])))
    book = CalamineWorkbook.from_filelike(file)
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [texts]


def test_a_workbook_may_have_more_columns_than_the_alphabet_has_letters():
    file = io.BytesIO(b"".join(as_xlsx([range(60)])))
    assert next(openpyxl.load_workbook(file).active.values) == tuple(range(60))


def test_a_download_comes_in_blocks_that_the_server_spools_to_disk(admin):
    *blocks, last = send_export(admin, "a", "csv", "text/csv", ["é" * 1000] * 1500)
    assert min(map(len, blocks)) >= Adjustments.outbuf_overflow
    assert b"".join([*blocks, last]).decode() == "é" * 1_500_000


def test_text_stays_text_in_csv():
    written = "".join(as_csv([["=1+1", "@SUM(1)", "a;=1", 1.5, None]]))
    assert written == '\ufeff"\'=1+1","\'@SUM(1)","a;=1","1.5",""\r\n'


def test_a_list_is_exported_whole_in_order_and_in_the_viewers_zone(
    client_of, supervisor, agent, monkeypatch
):
    monkeypatch.setattr(exports, "BATCH", 2)
    for hour in (1, 3, 2):
        at = datetime(2026, 3, 1, hour, tzinfo=UTC)
        scored_call(agent, POOR_CALL, started_at=at, external_id=f"at-{hour}")
    client = client_of(supervisor)
    client.cookies["time_zone"] = "Asia/Kolkata"
    text = client.get(reverse("reports:export_search", args=["csv"])).getvalue()
    rows = list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"))))
    assert [row["Call"] for row in rows] == ["at-3", "at-2", "at-1"]
    assert rows[0]["Date (Asia/Kolkata)"] == "2026-03-01 08:30:00"
    assert rows[0]["Failed criteria"]
    book = client.get(reverse("reports:export_search", args=["xlsx"])).getvalue()
    _, first, *_ = openpyxl.load_workbook(io.BytesIO(book)).active.values
    assert (first[0], str(first[1])) == ("at-3", "2026-03-01 08:30:00")
    assert first[6] == float(rows[0]["Automatic score"])


def test_each_list_offers_an_export_of_what_it_shows(client_of, supervisor, call):
    scored_call(call.agent, POOR_CALL, site="Leeds")
    for user, page, calls in [
        (supervisor, "/queue/?show=all", 2),
        (supervisor, "/queue/?show=all&site=Leeds", 1),
        (supervisor, "/search/?q=useless", 1),
        (call.agent, "/my-calls/", 0),
        (call.agent, "/my-calls/?show=all", 2),
    ]:
        client = client_of(user)
        link = re.search(r'href="([^"]+)">CSV', client.get(page).text)[1]
        assert len(client.get(html.unescape(link)).getvalue().splitlines()) == 1 + calls
