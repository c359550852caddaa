from django.urls import path

from callqa.assignments import views

app_name = "assignments"
urlpatterns = [
    path("assignments/", views.listed, name="list"),
    path("assignments/new/", views.edit, name="new"),
    path("assignments/<int:pk>/", views.assignment, name="assignment"),
    path("assignments/<int:pk>/edit/", views.edit, name="edit"),
    path("assignments/<int:pk>/delete/", views.delete, name="delete"),
    path("assignments/shares/<int:pk>/deal/", views.deal, name="deal"),
]
