from django.urls import path, re_path

from callqa.live import views
from callqa.trained.models import WARNINGS

KIND = f"(?P<kind>{'|'.join(WARNINGS)})"

app_name = "live"
urlpatterns = [
    path("live/", views.board, name="board"),
    path("live/<int:pk>/", views.dialogue, name="dialogue"),
    path("escalation/", views.escalation, name="escalation"),
    path("escalation/rules/", views.rules, name="rules"),
    re_path(rf"^escalation/rules/{KIND}/train/$", views.train, name="train"),
    re_path(rf"^escalation/rules/{KIND}/off/$", views.use_no_warning, name="switch_off"),
    path("escalation/logs/", views.logs, name="logs"),
    path("escalation/logs/<int:pk>/delete/", views.delete_import, name="delete_import"),
]
