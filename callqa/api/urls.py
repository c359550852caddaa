from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from callqa.api import views
from callqa.api.calls import Calls
from callqa.api.disputes import Disputes
from callqa.api.erasure import Erasures
from callqa.api.labels import Labels
from callqa.api.live import Dialogues
from callqa.api.reasons import Reasons
from callqa.api.reviews import Reviews
from callqa.api.rubrics import Rubrics
from callqa.api.scores import Scores
from callqa.api.submissions import Submissions
from callqa.api.surveys import Surveys

router = SimpleRouter()
router.register("submissions", Submissions, "submission")
router.register("dialogues", Dialogues, "dialogue")
router.register("calls", Calls, "call")
router.register("reviews", Reviews, "review")
router.register("disputes", Disputes, "dispute")
router.register("scores", Scores, "score")
router.register("surveys", Surveys, "survey")
router.register("rubrics", Rubrics, "rubric")
router.register("reasons", Reasons, "reason")
router.register("labels", Labels, "label")
router.register("erasures", Erasures, "erasure")

app_name = "api"
urlpatterns = [
    path("api/v1/", include(router.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="reference"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<str:key>/revoke/", views.revoke, name="revoke"),
]
