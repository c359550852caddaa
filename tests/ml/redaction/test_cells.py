import pytest

from ml.redaction.redact import redact_field


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("DateOfBirth", "1981-03-03", "[date of birth]"),
        ("card_last4", "4821", "[card number]"),
        ("clid", '"Kim" <7155550142>', '"Kim" <[phone number]>'),
        ("Notes", "mail kim@example.org", "mail [email address]"),
        ("Phone 2", "715 555 0142", "[phone number]"),
        ("Order number", "88412093", "88412093"),
        ("billsec", "1254", "1254"),
        ("Queue", "Billing", "Billing"),
        ("end", "2026-01-02 09:14:00", "2026-01-02 09:14:00"),
        ("linkedid", "1767345240.12", "1767345240.12"),
        ("End Time", "2026-03-25T14:33:00.1234567+00:00", "2026-03-25T14:33:00.1234567+00:00"),
        ("Answered", "25/03/2026 14:33:00.1234567", "25/03/2026 14:33:00.1234567"),
        ("dstchannel", "Local/201@from-queue-00000005;1", "Local/201@from-queue-00000005;1"),
        ("channel", "PJSIP/7155550142-0000002a", "PJSIP/[phone number]-0000002a"),
        ("lead_id", "1234567", "1234567"),
        ("lead_id", "7155550142", "[phone number]"),
        ("CallerID", "5550142", "[phone number]"),
        ("customer_id", "1234567", "[account number]"),
        ("Teléfono", "612 345 678", "[phone number]"),
        ("Geburtsdatum", "2003-05-12", "[date of birth]"),
        ("Contraseña", "mariposa", "[password]"),
    ],
)
def test_a_cell_is_judged_by_its_column(name, value, expected):
    assert redact_field(name, value) == expected


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("address_line_1", "Rose Cottage", "[address]"),
        ("Street", "Elm Road", "[address]"),
        ("Password", "let me in", "[password]"),
        ("Account", "AB-1200", "[account number]"),
        ("Account", "Gold", "Gold"),
        ("Confirmed address", "Yes", "Yes"),
        ("Password reset", "Completed", "Completed"),
    ],
)
def test_a_column_named_for_a_secret_loses_its_whole_cells(name, value, expected):
    assert redact_field(name, value) == expected
