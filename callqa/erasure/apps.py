from django.apps import AppConfig


class ErasureConfig(AppConfig):
    name = "callqa.erasure"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.erasure.unlearning import unlearn_earlier_words

        transcript_changed.connect(unlearn_earlier_words)
