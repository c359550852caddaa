"""Waking workers. A message says only "look at your lane", so losing one loses no work."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import transaction
from kombu.connection import Connection

from callqa.celery import BROKER_URL, app, open_embedded_broker
from callqa.jobs.errors import describe
from callqa.jobs.models import Lane

WAKE_TASK = "callqa.wake"
OUTAGE_PAUSE_SECONDS = 5

logger = logging.getLogger(__name__)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.lanes_to_wake: set[Lane] = set()
        self.paused_until = 0.0


_thread = _ThreadState()


def wake_on_commit(lane: Lane) -> None:
    """Wake the lane once, however many jobs the transaction adds to it."""
    _thread.lanes_to_wake.add(lane)
    transaction.on_commit(_wake_noted_lanes)


def _wake_noted_lanes() -> None:
    while _thread.lanes_to_wake:
        wake(_thread.lanes_to_wake.pop())


def wake(lane: Lane) -> None:
    """Leave a message in the lane's queue unless one is there. Never raises."""
    # Without the pause, an import would wait out a time-out for each of its files.
    if time.monotonic() < _thread.paused_until:
        return
    try:
        with _connection() as connection:
            queue = app.amqp.queues[lane.value]
            if not queue(connection).queue_declare().message_count:
                app.send_task(
                    WAKE_TASK, [lane.value], queue=queue, connection=connection, retry=False
                )
    except Exception as error:
        _thread.paused_until = time.monotonic() + OUTAGE_PAUSE_SECONDS
        logger.warning("The broker cannot be reached, so jobs wait: %s", describe(error))


def check_broker() -> None:
    """Raises unless the broker answers."""
    with _connection() as connection:
        app.amqp.queues[Lane.QUICK.value](connection).queue_declare()


@contextmanager
def _connection() -> Iterator[Connection]:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        try:
            yield connection
        finally:
            if not BROKER_URL:
                # Kombu leaves this to the garbage collector, and its pool runs dry after 15.
                connection.default_channel.session.close()


def forget_delivered_messages() -> None:
    """Delete the embedded broker's delivered messages.

    It only marks a message as delivered, and would otherwise grow for ever.
    """
    if not BROKER_URL:
        with closing(open_embedded_broker()) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
