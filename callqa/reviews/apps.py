from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "callqa.reviews"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.calls.signals import details_changed
        from callqa.reviews.alerts import screen_transcript
        from callqa.reviews.entry_details import refresh_details

        details_changed.connect(refresh_details)
        transcript_changed.connect(screen_transcript)
