from django.apps import AppConfig


class OutcomesConfig(AppConfig):
    name = "callqa.outcomes"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.outcomes.callers import follow_length

        transcript_changed.connect(follow_length)
