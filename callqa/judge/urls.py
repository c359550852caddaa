from django.urls import path

from callqa.judge import views

app_name = "judge"
urlpatterns = [
    path("judge/", views.overview, name="overview"),
    path("judge/distil/", views.distil, name="distil"),
    path("judge/untuned/", views.use_untuned, name="use_untuned"),
    path("judge/calls/<int:pk>/", views.awaited_reading, name="awaited_reading"),
    path("judge/calls/<int:pk>/<slug:key>/", views.awaited, name="awaited"),
    path("judge/plans/", views.draft_plan, name="draft_plan"),
    path("judge/plans/<int:pk>/", views.drafted_plan, name="drafted_plan"),
]
