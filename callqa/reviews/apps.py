from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "callqa.reviews"

    def ready(self) -> None:
        from callqa.calls.signals import details_changed
        from callqa.reviews.entry_details import refresh_details

        details_changed.connect(refresh_details)
