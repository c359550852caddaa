"""A customer's number finds their calls however it was dialled, and nobody else's."""

import pytest
from django.urls import reverse

from callqa.calls.keys import phone_key, phone_keys, phone_search_keys
from callqa.calls.models import Call
from callqa.erasure.erasing import Subject, erase
from callqa.intake.models import CallRecord
from tests.callqa.intake.samples import everything_stored
from tests.factories import GOOD_CALL, POOR_CALL

NEW_YORK = ["(212) 555-0111", "+1 212 555 0111", "12125550111", "92125550111", "912125550111"]
MAINE = ["+1 207 946 0123", "12079460123", "0012079460123"]
LONDON = [
    *("+44 20 7946 0123", "020 7946 0123", "442079460123", "0044 20 7946 0123"),
    *("902079460123", "002079460123", "9011442079460123"),
]
SHANGHAI = ["+86 138 0013 8000", "13800138000"]
CUSTOMERS = [NEW_YORK, MAINE, LONDON, SHANGHAI, ["93125550111"]]


@pytest.mark.parametrize("spellings", CUSTOMERS)
def test_each_spelling_finds_the_customers_others_and_no_one_elses(spellings):
    stored = [each for customer in CUSTOMERS for each in customer]
    for asked in spellings:
        found = [each for each in stored if phone_keys(each) & phone_search_keys(asked)]
        assert found == spellings, asked


@pytest.mark.parametrize("spellings", CUSTOMERS)
def test_the_one_hash_of_earlier_versions_is_still_found(spellings):
    assert all(phone_key(each) in phone_search_keys(each) for each in spellings)


@pytest.mark.parametrize(
    ("dialled", "asked", "other"),
    [
        ("92125550111", "(212) 555-0111", "(213) 555-0111"),
        ("96175550102", "+1 617 555 0102", "+44 617 555 0102"),
        ("918005550111", "800 555 0111", "900 555 0111"),
        ("92079460123", "+1 207 946 0123", "+44 20 7946 0123"),
        ("902079460123", "020 7946 0123", "020 7946 0124"),
        ("9011442079460123", "+44 20 7946 0123", "+1 207 946 0123"),
    ],
)
def test_the_hash_of_earlier_versions_is_found_without_its_nine(dialled, asked, other):
    assert phone_key(dialled) in phone_search_keys(asked) - phone_search_keys(other)


def test_a_number_that_names_no_country_is_found_from_any():
    assert all(phone_keys("2079460123") & phone_search_keys(each) for each in MAINE + LONDON)


def test_erasing_takes_a_call_dialled_with_a_nine_and_spares_another_country(take, admin):
    take("out-92125550111.txt", GOOD_CALL)
    abroad = take("b.txt", POOR_CALL, phone="+49 212 5550111").call
    take("cdr.csv", "Call id,Phone\nR-1,92125550111\nR-2,+492125550111\n")
    erase(Subject(phone="+1 (212) 555-0111"), 1, admin)
    assert (Call.objects.get(), CallRecord.objects.get().external_id) == (abroad, "R-2")
    erase(Subject(phone="+49 212 5550111"), 1, admin)
    assert [key for key in phone_keys("92125550111") if key in everything_stored()] == []


def test_an_admin_finds_a_customer_without_being_led_into_the_calls(take, admin, agent, client_of):
    call = take("a.txt", GOOD_CALL, agent=agent, phone="2125550111").call
    reply = client_of(admin).post(reverse("calls:find_customer"), {"number": "(212) 555-0111"})
    assert list(reply.context["calls"]) == [call]
    assert call.get_absolute_url() not in reply.text
    assert reverse("erasure:erase") in reply.text
