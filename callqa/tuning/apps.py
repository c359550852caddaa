from django.apps import AppConfig


class TuningConfig(AppConfig):
    name = "callqa.tuning"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.tuning.vocabulary import follow_transcript

        # Not a job: a masked word must leave the vocabulary as the change commits.
        transcript_changed.connect(follow_transcript)
