from django.dispatch import Signal

# Sent with `call_ids`, in the transaction that changed something by which those calls are
# filtered and grouped: their reason, mood, resolution, survey score or repeat.
details_changed = Signal()
