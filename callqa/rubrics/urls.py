from django.urls import path

from callqa.rubrics import views

app_name = "rubrics"
urlpatterns = [
    path("rubrics/", views.rubrics, name="rubric"),
    path("rubrics/starter/", views.draft_starter, name="draft_starter"),
    path("rubrics/<int:pk>/first/", views.put_first, name="put_first"),
    path("rubrics/<int:pk>/main/", views.make_main, name="make_main"),
    path("rubrics/version-<int:number>.yaml", views.download, name="download"),
]
