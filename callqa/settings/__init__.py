"""Settings, read from the environment. `docs/deployment.md` lists the variables."""

import os
from importlib.resources import files

import django_stubs_ext
import tzlocal

from callqa.settings.api import *  # noqa: F403
from callqa.settings.folders import *  # noqa: F403
from callqa.settings.folders import ASSETS, HOME
from callqa.settings.logs import *  # noqa: F403
from callqa.settings.security import *  # noqa: F403
from callqa.settings.sign_in import *  # noqa: F403
from callqa.settings.stores import *  # noqa: F403

# Lets forms and views name their model in brackets, for the type checker.
django_stubs_ext.monkeypatch()

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "django_htmx",
    "template_partials",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "csp",
    "callqa.web",
    "callqa.accounts",
    "callqa.jobs",
    "callqa.notices",
    "callqa.calls",
    "callqa.tags",
    "callqa.rubrics",
    "callqa.fields",
    "callqa.trained",
    "callqa.reviews",
    "callqa.calibration",
    "callqa.coaching",
    "callqa.editor",
    "callqa.judge",
    "callqa.learning",
    "callqa.intake",
    "callqa.scoring",
    "callqa.live",
    "callqa.reports",
    "callqa.summaries",
    "callqa.reasons",
    "callqa.outcomes",
    "callqa.assignments",
    "callqa.digests",
    "callqa.tuning",
    "callqa.erasure",
    "callqa.operations",
    "callqa.demo",
]

MIDDLEWARE = [
    "callqa.operations.middleware.OperationsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "callqa.web.middleware.PageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "callqa.accounts.two_step.OwedDeviceMiddleware",
    "callqa.web.repeats.RepeatMiddleware",
]

ROOT_URLCONF = "callqa.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "callqa.web.context.installation",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "callqa.web.templatetags.display",
            ],
        },
    }
]
FORM_RENDERER = "callqa.web.forms.FormRenderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

TIME_ZONE = os.environ.get("CALLQA_TIME_ZONE") or tzlocal.get_localzone_name() or "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "callqa.web.formats"

EMAIL_HOST = os.environ.get("CALLQA_SMTP_HOST", "")
EMAIL_PORT = int(os.environ.get("CALLQA_SMTP_PORT", "587"))
EMAIL_HOST_USER = os.environ.get("CALLQA_SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("CALLQA_SMTP_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
# Only a relay that asks for no password may be spoken to in the clear.
EMAIL_USE_TLS = not EMAIL_USE_SSL and (EMAIL_PORT == 587 or bool(EMAIL_HOST_USER))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("CALLQA_MAIL_FROM", "callqa@localhost")
SENDS_MAIL = bool(EMAIL_HOST)
PRIVATE_WEBHOOKS = os.environ.get("CALLQA_PRIVATE_WEBHOOKS") == "1"

SPEECH_MODEL = os.environ.get("CALLQA_SPEECH_MODEL", "")
SPEECH_URL = os.environ.get("CALLQA_SPEECH_URL", "")
SPEECH_API_KEY = os.environ.get("CALLQA_SPEECH_API_KEY", "")
# Written by `callqa demo`, so that every page can say that its calls are synthetic.
DEMO_MARKER = HOME / "demo"
