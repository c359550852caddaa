from django.dispatch import Signal

# Sent with `call_ids`, in the transaction that stores those calls' summaries.
summarised = Signal()
