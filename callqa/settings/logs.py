"""How an installation is watched: its logs, its metrics and its workers' signs of life."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured

_FORMATTERS = {"text": "callqa.operations.logs.Readable", "json": "callqa.operations.logs.Json"}
LOG_FORMAT = os.environ.get("CALLQA_LOG_FORMAT") or ("text" if sys.stderr.isatty() else "json")
if LOG_FORMAT not in _FORMATTERS:
    raise ImproperlyConfigured(f'CALLQA_LOG_FORMAT is "{LOG_FORMAT}". Make it text or json.')

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": _FORMATTERS[LOG_FORMAT]}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "callqa": {"level": (os.environ.get("CALLQA_LOG_LEVEL") or "warning").upper()},
        # It knows a request only by its path. `callqa.operations.middleware` logs in its place.
        "django.request": {"level": "CRITICAL"},
    },
}

METRICS_TOKEN = os.environ.get("CALLQA_METRICS_TOKEN", "")
LEASE_SECONDS = int(os.environ.get("CALLQA_LEASE_SECONDS") or 60)
# Multiplies every job's time limit.
PATIENCE = float(os.environ.get("CALLQA_PATIENCE") or 1)
