from django.urls import path

from callqa.summaries import views

app_name = "summaries"
urlpatterns = [path("calls/<int:pk>/mood/", views.mood, name="mood")]
