from django.urls import include, path

from callqa.web.views import bad_request, home, masking

handler400 = bad_request

urlpatterns = [
    path("", home, name="home"),
    path("masking/", masking, name="masking"),
    path("", include("callqa.accounts.urls")),
    path("", include("callqa.accounts.allauth_urls")),
    path("", include("callqa.calls.urls")),
    path("", include("callqa.rubrics.urls")),
    path("", include("callqa.fields.urls")),
    path("", include("callqa.reviews.urls")),
    path("", include("callqa.notices.urls")),
    path("", include("callqa.calibration.urls")),
    path("", include("callqa.coaching.urls")),
    path("", include("callqa.tags.urls")),
    path("", include("callqa.editor.urls")),
    path("", include("callqa.live.urls")),
    path("", include("callqa.reports.urls")),
    path("", include("callqa.judge.urls")),
    path("", include("callqa.learning.urls")),
    path("", include("callqa.intake.urls")),
    path("", include("callqa.summaries.urls")),
    path("", include("callqa.reasons.urls")),
    path("", include("callqa.assignments.urls")),
    path("", include("callqa.digests.urls")),
    path("", include("callqa.tuning.urls")),
    path("", include("callqa.erasure.urls")),
    path("", include("callqa.operations.urls")),
    path("", include("callqa.api.urls")),
]
