"""People and calls for tests, made through the product's own functions."""

import uuid

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.judge.backends import Local, current_judge
from callqa.judge.models import StoredReading
from callqa.reviews.holds import hold
from callqa.reviews.reviewing import save_answer, submit_review
from callqa.scoring.assessment import assess_calls
from ml.dialogue import Dialogue, Speaker, Utterance
from tests.reader import scripted_reading

PASSWORD = "correct horse battery"
RECORDINGS = settings.FIXTURES / "demo" / "recordings"
SHORT_RECORDING = RECORDINGS / "short.opus"

GOOD_CALL = """\
Agent: Good morning, thank you for calling Acme, my name is Dana.
Agent: How can I help you today?
Customer: I was charged twice this month and I am upset about it.
Agent: I am so sorry about that.
Agent: Could you confirm your account number for me?
Customer: Yes, it is on the letter that you sent.
Agent: I will sort that out for you.
Agent: I have refunded the second charge, and it will reach you within three days.
Customer: That is great, thank you.
Agent: Is there anything else I can help you with?
Customer: No, that is all.
Agent: Thank you for calling, have a nice day."""

POOR_CALL = """\
Agent: Yeah?
Customer: I was charged twice on my account this month and I am upset about it.
Agent: The system shows two charges on your account.
Customer: So can you refund one of them for me, please?
Agent: That is not my problem, there is nothing I can do.
Customer: This is useless, I want to cancel my account.
Agent: Fine.
Customer: Goodbye then."""

SWEARING_CALL = GOOD_CALL.replace("I will sort that out for you.", "This fucking system is slow.")


def person(name, *roles, **fields):
    teams = fields.pop("supervises", ())
    fields |= {f"is_{role}": True for role in roles}
    user = User(name=name, username=name.lower().replace(" ", "."), **fields)
    user.set_password(PASSWORD)
    user.save()
    user.supervised_teams.set(teams)
    return user


def dialogue(transcript):
    """A line every five seconds, each four seconds long."""
    lines = [line.split(": ", 1) for line in transcript.splitlines()]
    utterances = (
        Utterance(Speaker(who.lower()), text, 5.0 * at, 5.0 * at + 4)
        for at, (who, text) in enumerate(lines)
    )
    return Dialogue(tuple(utterances), duration=5.0 * len(lines))


def scored_call(agent=None, transcript=GOOD_CALL, *, is_read=True, **fields):
    key = uuid.uuid4().hex
    defaults = {
        "external_id": f"call-{key[:6]}",
        "started_at": timezone.now(),
        "team": agent.team if agent else None,
    }
    call = Call.objects.create(fingerprint=key, agent=agent, **defaults | fields)
    store_dialogue(call, dialogue(transcript))
    if is_read:
        data = scripted_reading(dialogue(transcript)).to_bytes()
        StoredReading.objects.create(call=call, reader="scripted", data=data)
    assess_calls([call.pk])
    call.refresh_from_db()
    return call


def fill_in(call, reviewer, **answers):
    """Give these answers, and the best one wherever the form is still unsure."""
    with transaction.atomic():
        review = hold(call, reviewer)
    for criterion in review.prefill.version.rubric.criteria:
        if review.values.get(criterion.key, "unsure") == "unsure":
            answers.setdefault(criterion.key, criterion.best.key)
    for key, value in answers.items():
        save_answer(call, reviewer, key, value)


def reviewed(call, reviewer, **answers):
    fill_in(call, reviewer, **answers)
    return submit_review(call, reviewer)


def work():
    """Do what the speech, quick and importing workers would do, and the slow one's reading."""
    run_pending([Lane.SPEECH, Lane.QUICK, Lane.IMPORTING])
    if isinstance(current_judge(), Local):
        Job.objects.filter(name="judge.answer", state="waiting").update(lane=Lane.QUICK)
        run_pending([Lane.QUICK])
