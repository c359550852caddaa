import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection

from tests.callqa.operations.elsewhere import installation_in, new_postgresql_database


@pytest.mark.services
def test_on_postgresql_the_counts_are_in_the_database_that_all_machines_share(db, tmp_path):
    with new_postgresql_database() as database, installation_in(tmp_path, database):
        call_command("migrate", verbosity=0, skip_checks=True)
        cache.set("attempts", 1)
        with connection.cursor() as cursor:
            cursor.execute("SELECT cache_key FROM cache")
            assert cursor.fetchall() == [(cache.make_key("attempts"),)]
