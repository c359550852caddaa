from django.apps import AppConfig


class AssignmentsConfig(AppConfig):
    name = "callqa.assignments"

    def ready(self) -> None:
        from callqa.assignments.assigning import follow_value
        from callqa.fields.scopes import value_merged

        value_merged.connect(follow_value)
