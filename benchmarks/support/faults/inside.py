"""What runs inside the installation: setting it up, and reading what became of each call."""

from collections import Counter
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db.models import Count, Q
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from callqa.accounts.models import User
from callqa.calls.files import originals_of, playback_of
from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.queue import enqueue
from callqa.judge.models import StoredReading, Waiting
from callqa.notices.models import Notice, Webhook
from callqa.operations.failures import failed_calls
from callqa.reasons.models import CallReason, Reason
from callqa.reviews.models import Answer, Prefill
from callqa.rubrics.scopes import versions_in_use
from callqa.storage.stored import Stored
from callqa.summaries.models import Summary
from callqa.trained.starter import install_starter


def set_up(with_models: bool, webhook: str) -> dict[str, Any]:
    call_command("migrate", verbosity=0)
    if with_models:
        install_starter()
    else:
        # Recorded as just done, which puts the starter models off for longer than the run lasts.
        starter = Job.objects.filter(pk=enqueue("trained.install_starter").pk)
        starter.update(state=State.DONE, finished_at=timezone.now())
    person = User.objects.create(
        username="sam@example.org",
        name="Sam",
        is_admin=True,
        is_supervisor=True,
        supervises_all=True,
    )
    Webhook.objects.create(url=webhook)
    client = Client()
    client.force_login(person)
    criteria = versions_in_use()[-1].rubric.criteria
    return {
        "token": AuthToken.objects.create(person)[1],
        "session": client.cookies[settings.SESSION_COOKIE_NAME].value,
        "options": {each.key: [option.key for option in each.options] for each in criteria},
    }


def skip_pauses() -> None:
    """Make due what is put off for minutes: a reading, a message's next try, or discovery."""
    Waiting.objects.update(due_at=timezone.now())
    put_off = Job.objects.filter(Q(lane=Lane.SENDING) | Q(name="reasons.discover"))
    put_off.filter(state=State.WAITING).update(run_at=timezone.now())
    enqueue("judge.answer")


def stored() -> dict[str, Any]:
    forms = dict(Prefill.objects.values_list("call").annotate(Count("pk")).order_by())
    retriable = set(failed_calls().values_list("pk", flat=True))
    calls = list(Call.objects.annotate(lines=Count("utterances")).select_related("queue_entry"))
    doubts = dict(StoredReading.objects.values_list("pk", "doubt"))
    # A summary from before the reading does not count, unless the reading is in doubt.
    summaries = Summary.objects.values_list("pk", "is_read")
    summarised = {pk for pk, is_read in summaries if is_read or doubts.get(pk)}
    # A call that fits no reason has a row that says so.
    classified = set(CallReason.objects.values_list("pk", flat=True))
    warnings = Counter(Notice.objects.filter(is_urgent=True).values_list("path", flat=True))
    owned = {original for call in calls for original in originals_of(call)}
    return {
        "calls": [
            {
                "id": call.pk,
                "name": call.external_id,
                "is_ready": call.state == Call.State.READY and hasattr(call, "queue_entry"),
                "can_be_retried": call.pk in retriable,
                "is_read": call.pk in doubts,
                "is_summarised": call.pk in summarised,
                "is_classified": call.pk in classified,
                "warnings": warnings[call.get_absolute_url()],
                "transcripts": call.revision,
                "lines": call.lines,
                "forms": forms.get(call.pk, 0),
                "is_playable": call.has_audio and bool(playback_of(call).read_bytes()),
            }
            for call in calls
        ],
        "reasons": Reason.objects.live().count(),
        "answers": list(Answer.objects.values_list("review__call", "criterion", "value")),
        "stray_originals": sum(
            "/originals/" in file.key and file not in owned for file in Stored("calls").files()
        ),
    }
