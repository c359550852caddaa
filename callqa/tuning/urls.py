from django.urls import path

from callqa.tuning import views

app_name = "tuning"
urlpatterns = [
    path("models/speech/", views.speech, name="speech"),
    path("models/speech/tune/", views.tune, name="tune"),
    path("models/speech/untuned/", views.use_untuned, name="use_untuned"),
    path("models/speech/terms/remove/", views.remove_term, name="remove_term"),
    path("models/speech/terms/restore/", views.restore_term, name="restore_term"),
]
