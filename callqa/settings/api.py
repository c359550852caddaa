"""Settings of the API's libraries."""

import os

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "callqa.api.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["callqa.api.conventions.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    # An error quotes what was sent, and UTF-8 cannot hold half of a surrogate pair.
    "UNICODE_JSON": False,
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "callqa.api.conventions.NewestFirst",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": os.environ.get("CALLQA_API_RATE", "1200/minute")},
    "DEFAULT_SCHEMA_CLASS": "callqa.api.schema.AutoSchema",
    # Or the schema's view would put any `?version=` into a header.
    "ALLOWED_VERSIONS": ["1"],
    "EXCEPTION_HANDLER": "callqa.api.conventions.handle_exception",
}
# A phone system's token must not lapse overnight. It ends when it is revoked or its owner leaves.
REST_KNOX = {"TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "ENUM_NAME_OVERRIDES": {"MoodEnum": "callqa.summaries.models.Mood"},
    "TITLE": "CallQA",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Token …`. A token can do what its owner can on the pages.",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # Or the page would ask swagger.io to validate the schema.
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": False},
}
