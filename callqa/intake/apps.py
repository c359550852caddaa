from django.apps import AppConfig


class IntakeConfig(AppConfig):
    name = "callqa.intake"
    # Released migrations and table names use this label.
    label = "pipeline"
