from django.urls import path

from callqa.digests import views

app_name = "digests"
urlpatterns = [
    path("digest/", views.week, name="week"),
    path("digest/choose/", views.choose, name="choose"),
    path("search/filters/<int:pk>/watch/", views.watch, name="watch"),
]
