from django.apps import AppConfig
from django.db.models.signals import post_delete


class ReportsConfig(AppConfig):
    name = "callqa.reports"

    def ready(self) -> None:
        from callqa.calls.lifecycle import transcript_changed
        from callqa.fields.scopes import value_merged
        from callqa.reports.facts import note_removal, record_details, record_facts
        from callqa.reports.saved_filters import follow_value, forget_masked_words
        from callqa.reports.search.index import index_call
        from callqa.reviews.entry_details import details_refreshed
        from callqa.reviews.queue_entries import entries_refreshed

        value_merged.connect(follow_value)
        # First, while the index still holds the words that were masked.
        transcript_changed.connect(forget_masked_words)
        # Not jobs: a masked word must be unfindable, and a figure right, as the change commits.
        transcript_changed.connect(index_call)
        entries_refreshed.connect(record_facts)
        details_refreshed.connect(record_details)
        post_delete.connect(note_removal, self.get_model("Fact"))
