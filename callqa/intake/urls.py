from django.urls import path

from callqa.intake.views import agents, imports, sources

app_name = "intake"
urlpatterns = [
    path("imports/", imports.upload, name="upload"),
    path("imports/<int:pk>/", imports.import_page, name="import"),
    path("imports/<int:pk>/retry/", imports.retry, name="retry"),
    path("imports/<int:pk>/retry/<int:file>/", imports.retry, name="retry_file"),
    path("imports/unknown-agents/", agents.unknown_agents, name="unknown_agents"),
    path("imports/labels/", agents.labels, name="labels"),
    path("imports/labels/<int:pk>/undo/", agents.undo, name="undo_label"),
    path("sources/", sources.sources, name="sources"),
    path("sources/new/", sources.edit, name="new_source"),
    path("sources/preview/", sources.preview_names, name="source_preview"),
    path("sources/<int:pk>/", sources.source, name="source"),
    path("sources/<int:pk>/edit/", sources.edit, name="source_edit"),
    path("sources/<int:pk>/collect/", sources.collect, name="source_collect"),
    path("sources/<int:pk>/read-again/", sources.read_all_again, name="source_read_again"),
    path("sources/<int:pk>/delete/", sources.delete, name="source_delete"),
]
