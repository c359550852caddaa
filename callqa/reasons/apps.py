from django.apps import AppConfig


class ReasonsConfig(AppConfig):
    name = "callqa.reasons"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.reasons.following import follow_summaries, follow_transcript
        from callqa.summaries.signals import summarised

        summarised.connect(follow_summaries)
        transcript_changed.connect(follow_transcript)
