from django.urls import path

from callqa.fields import views

app_name = "fields"
urlpatterns = [
    path("fields/", views.fields, name="fields"),
    path("fields/<int:pk>/rename/", views.rename, name="rename"),
    path("fields/<int:pk>/remove/", views.remove, name="remove"),
]
