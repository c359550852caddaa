from django.urls import path

from callqa.coaching import views

app_name = "coaching"
urlpatterns = [
    path("my-scores/", views.own_scores, name="own_scores"),
    path("how-scores-are-made/", views.explanation, name="explanation"),
    path("agents/", views.agents, name="agents"),
    path("agents/<int:pk>/", views.scores, name="scores"),
    path("agents/<int:pk>/one-to-one/", views.one_to_one, name="one_to_one"),
    path("agents/<int:pk>/actions/", views.record_action, name="record_action"),
    path("coaching-actions/<int:pk>/", views.edit_action, name="edit_action"),
]
