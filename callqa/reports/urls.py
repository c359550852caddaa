from django.urls import path, re_path

from callqa.reports import views

SUFFIX = r"\.(?P<suffix>csv|xlsx)$"

app_name = "reports"
urlpatterns = [
    path("search/", views.search, name="search"),
    path("search/filters/", views.save_filter, name="save_filter"),
    path("search/filters/<int:pk>/", views.saved_filter, name="saved_filter"),
    path("search/filters/<int:pk>/delete/", views.delete_filter, name="delete_filter"),
    re_path(rf"^search/calls{SUFFIX}", views.export_search, name="export_search"),
    re_path(rf"^queue/calls{SUFFIX}", views.export_queue, name="export_queue"),
    path("search/values/", views.field_values, name="field_values"),
    path("reports/", views.report, name="reports"),
    path("reports/<slug:name>/", views.report, name="report"),
    re_path(rf"^reports/(?P<name>\w+){SUFFIX}", views.export_report, name="export_report"),
]
