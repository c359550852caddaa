from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from callqa.calls.models import Call
from callqa.erasure.erasing import Subject, erase
from callqa.intake.models import Statement
from callqa.outcomes.models import Caller, CustomerOutcome

ANN, BEN, CY = "+1 202 555 0143", "202 555 0177", "202 555 0199"
FIRST_AND_REPEATED, REPEAT_AND_RESOLVED = (False, True), (True, False)
RESOLVED, NOT_KNOWN_YET = (False, False), (False, None)


def results():
    known = CustomerOutcome.objects.exclude(is_repeat=None)
    rows = known.values_list("call__external_id", "is_repeat", "was_repeated")
    return {name: tuple(result) for name, *result in rows}


def records(*rows):
    """A phone system's table of calls, each with its id, days ago, number and linked id."""
    lines = (
        f"{name},{timezone.now() - timedelta(days=days_ago):%Y-%m-%d %H:%M:%S%z},in,{phone},{link}"
        for name, days_ago, phone, link in rows
    )
    return "\n".join(["Call id,Start,Direction,Phone,linkedid", *lines])


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_repeats_are_the_same_in_whichever_order_calls_come(order, ring, run):
    calls = [("a", 20, ANN), ("b", 15, "(202) 555-0143"), ("c", 1, ANN)]
    for at in order:
        ring(*calls[at])
        run()
    assert results() == {"a": FIRST_AND_REPEATED, "b": REPEAT_AND_RESOLVED, "c": NOT_KNOWN_YET}


def test_a_call_is_resolved_only_once_calls_from_seven_days_later_have_come_in(ring, run):
    ring("a", 20, ANN), ring("b", 14, BEN), ring("misdated", -400, CY)
    run()
    assert results()["a"] == NOT_KNOWN_YET
    ring("c", 12, CY)
    run()
    assert (results()["a"], results()["b"]) == (RESOLVED, NOT_KNOWN_YET)


def test_withheld_numbers_and_calls_that_the_centre_made_do_not_count(ring, run):
    for at, phone in enumerate(["", "", "+266696687", "+266696687", "9999999999", "9999999999"]):
        ring(f"withheld{at}", 20 - at, phone)
    ring("a", 20, ANN), ring("call-back", 19, ANN, direction="outbound"), ring("b", 0, BEN)
    run()
    assert results() == {"a": RESOLVED, "b": NOT_KNOWN_YET}


def test_a_number_that_turns_out_to_be_a_switchboard_loses_its_results(ring, run):
    for at in range(10):
        ring(f"a{at}", 20 - at / 2, ANN)
    run()
    assert len(results()) == 10
    ring("one-more", 14, ANN)
    run()
    assert results() == {}


def test_call_records_give_the_number_link_the_legs_and_can_correct_both(ring, run, take):
    for name in "abcd":
        ring(name, started_at=None)
    rows = [("a", 20, ANN, "x"), ("b", 19.98, ANN, "x"), ("c", 18, ANN, "y"), ("d", 0, BEN, "z")]
    take("cdr.csv", records(*rows))
    run()
    assert results() == {"b": FIRST_AND_REPEATED, "c": REPEAT_AND_RESOLVED, "d": NOT_KNOWN_YET}
    take("cdr.csv", records(("c", 18, CY, "y")))
    run()
    assert results() == {"b": RESOLVED, "c": RESOLVED, "d": NOT_KNOWN_YET}


def test_erasing_a_repeat_does_not_make_the_first_call_resolved(ring, run, admin):
    ring("a", 20, ANN), ring("b", 18, ANN)
    run()
    erase(Subject(external_id="b"), 1, admin)
    ring("c", 10, ANN)
    run()
    assert results()["a"] == FIRST_AND_REPEATED
    erase(Subject(phone=ANN), 2, admin)
    assert Caller.objects.count() == CustomerOutcome.objects.count() == 0


def test_calls_that_were_stored_earlier_get_their_repeats(ring, run, take, monkeypatch):
    ring("a", 20, ANN), ring("b", started_at=None), ring("c", 0, BEN)
    take("cdr.csv", records(("b", 18, ANN, "")))
    Caller.objects.all().delete()
    Statement.objects.filter(call__external_id="b").delete()
    monkeypatch.setattr("callqa.intake.facts.earlier_callers.AT_ONCE", 2)
    run("intake.find_earlier_callers")
    run()
    assert results() == {"a": FIRST_AND_REPEATED, "b": REPEAT_AND_RESOLVED, "c": NOT_KNOWN_YET}
    assert Call.objects.get(external_id="a").caller.later_call.external_id == "b"
