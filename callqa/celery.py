"""Celery's configuration: Redis when CALLQA_BROKER_URL names it, else a file in the data folder."""

import os
import sqlite3
import ssl
from urllib.parse import urlsplit

from celery import Celery
from django.conf import settings

BROKER_URL = os.environ.get("CALLQA_BROKER_URL", "")
CONNECT_SECONDS = 2


def open_embedded_broker() -> sqlite3.Connection:
    path = settings.HOME / "broker.sqlite3"
    connection = sqlite3.connect(path, timeout=CONNECT_SECONDS, check_same_thread=False)
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
    return connection


# No Django fix-up: it would import every view into every worker to run the system checks.
app = Celery("callqa", fixups=[])
app.conf.update(
    # With a `creator`, the URL only chooses the transport and the dialect.
    broker_url=BROKER_URL or "sqla+sqlite:///embedded",
    broker_transport_options=(
        {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": CONNECT_SECONDS}
        if BROKER_URL
        else {"creator": open_embedded_broker}
    ),
    # Without it Kombu takes any certificate. `ssl_` options in the URL replace this, and redis-py
    # then verifies unless they say otherwise.
    broker_use_ssl=urlsplit(BROKER_URL).scheme == "rediss" and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_acks_late=True,
    # No limit: a message that cannot be acknowledged while Redis is down would count against one
    # for ever. The solo pool fetches nothing while it works, so it holds none back from others.
    worker_prefetch_multiplier=0,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    # One process a lane and no fork: the thread pools of torch do not survive one.
    worker_pool="solo",
    worker_concurrency=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
