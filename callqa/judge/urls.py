from django.urls import path

from callqa.judge import check_views, views

app_name = "judge"
urlpatterns = [
    path("judge/", views.overview, name="overview"),
    path("judge/distil/", views.distil, name="distil"),
    path("judge/untuned/", views.use_untuned, name="use_untuned"),
    path("judge/calls/<int:pk>/", views.awaited_reading, name="awaited_reading"),
    path("judge/calls/<int:pk>/<slug:key>/", views.awaited, name="awaited"),
    path("judge/questions/<int:pk>/<slug:key>/", check_views.question, name="question"),
    path(
        "judge/questions/<int:pk>/<slug:key>/trust/",
        check_views.question_trust,
        name="question_trust",
    ),
    path("judge/checks/<int:pk>/", check_views.check, name="check"),
    path("judge/checks/<int:pk>/answer/", check_views.answer, name="answer"),
    path("judge/checks/<int:pk>/undo/", check_views.undo, name="undo"),
    path("judge/checks/<int:pk>/finish/", check_views.finish, name="finish"),
    path("judge/checks/<int:pk>/go-on/", check_views.go_on, name="go_on"),
    path("judge/plans/", views.draft_plan, name="draft_plan"),
]
