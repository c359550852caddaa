import pytest
from django.db import connection, transaction

from callqa.accounts.models import Team
from callqa.locks import Locked, LockLost, exclusive


def test_a_lock_has_one_holder_and_is_freed_by_an_error(db):
    with pytest.raises(Locked), exclusive("a", wait=True), exclusive("a", wait=False):
        pass
    with exclusive("a", wait=False), exclusive("b", wait=False):
        pass


@pytest.mark.services
def test_the_holder_of_a_lost_lock_can_write_nothing_more(db):
    with exclusive("a", wait=True) as check:
        Team.objects.create(name="before")
        check()
        with connection.cursor() as cursor:
            # What a restart does to it. Other tests' locks are in databases of their own.
            cursor.execute(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_locks JOIN pg_database d"
                " ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()"
            )
        with pytest.raises(LockLost), transaction.atomic():
            Team.objects.create(name="after")
        with pytest.raises(LockLost):
            check()
    Team.objects.create(name="outside")
    assert {team.name for team in Team.objects.all()} == {"before", "outside"}
