from django.urls import path

from callqa.operations import views

app_name = "operations"
urlpatterns = [
    path("health", views.health, name="health"),
    path("ready", views.ready, name="ready"),
    path("metrics", views.Metrics.as_view(), name="metrics"),
    path("system/", views.system, name="system"),
    path("system/stop/<int:job>/", views.stop, name="stop_job"),
    path("system/retry/", views.retry, name="retry"),
    path("system/retry/call/<int:call>/", views.retry, name="retry_call"),
    path("system/retry/job/<int:job>/", views.retry, name="retry_job"),
]
