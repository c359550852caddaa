from django.urls import path

from callqa.reasons import views

app_name = "reasons"
urlpatterns = [
    path("reasons/", views.reasons, name="reasons"),
    path("reasons/<int:pk>/", views.reasons, name="reason"),
    path("reasons/<int:pk>/name/", views.rename, name="rename"),
    path("reasons/<int:pk>/merge/", views.merge, name="merge"),
    path("reasons/<int:pk>/split/", views.split, name="split"),
    path("calls/<int:pk>/reason/", views.correct, name="correct"),
]
