import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from callqa.accounts.models import Team, User
from callqa.calls.keys import name_key, phone_search_keys
from callqa.calls.models.sources import Source
from ml.dialogue import Speaker


def supervised_by(user: User) -> Q:
    """The calls that a person may review, for any model that has a call's `agent` and `team`."""
    if not user.is_supervisor:
        return Q(pk__in=[])
    not_their_own = ~Q(agent=user)
    if user.supervises_all:
        return not_their_own
    # Given the ids instead of a subquery, a database can read a team's newest calls first.
    return not_their_own & Q(team__in=[team.pk for team in user.supervised_teams.all()])


def seen_by(user: User) -> Q:
    return supervised_by(user) | Q(agent=user) if user.is_agent else supervised_by(user)


class CallQuerySet(models.QuerySet["Call"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(seen_by(user))

    def reviewable_by(self, user: User) -> Self:
        return self.filter(supervised_by(user))

    def latest_scored(self) -> Self:
        return self.filter(state=Call.State.READY).order_by("-pk")

    def with_transcript(self) -> Self:
        return self.exclude(transcript_state=Call.TranscriptState.MISSING)

    def with_recording(self) -> Self:
        return self.exclude(recording_state=Call.RecordingState.NONE)

    def retryable(self) -> Self:
        """Failed calls that still have a transcript or a recording to start again from."""
        return (self.with_transcript() | self.with_recording()).filter(state=Call.State.FAILED)

    def known_by(self, digests: Iterable[str]) -> Self:
        return self.filter(pk__in=Key.objects.filter(digest__in=digests).values("call"))

    def with_id(self, call_id: str) -> Self:
        """The calls with this id as it was originally given, even if it is stored masked."""
        return self.known_by([name_key(call_id)])

    def with_phone(self, number: str) -> Self:
        return self.known_by(phone_search_keys(number))


class Call(models.Model):
    class State(models.TextChoices):
        TRANSCRIBING = "transcribing"
        ASSESSING = "assessing"
        READY = "ready"
        FAILED = "failed"

    class TranscriptState(models.TextChoices):
        MISSING = "missing"
        # It came as a file, or from a live call.
        SENT = "sent"
        TRANSCRIBED = "transcribed"

    class RecordingState(models.TextChoices):
        NONE = "none"
        # One party's file has come, and the other's is expected.
        HALF = "half"
        QUEUED = "queued"
        # It could not be processed, and the original is kept for a retry.
        STUCK = "stuck"
        STORED = "stored"

    class Channel(models.TextChoices):
        LEFT = "left"
        RIGHT = "right"

    class Direction(models.TextChoices):
        INBOUND = "inbound"
        OUTBOUND = "outbound"
        INTERNAL = "internal"

    class Sound(models.TextChoices):
        """Which of a call's audio has come in."""

        LEFT = "left"
        RIGHT = "right"
        PAIR = "pair"
        WHOLE = "whole"

    storage_key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # A keyed hash of what came in first, so that the same file twice is one call.
    fingerprint = models.CharField(max_length=64, unique=True)
    file_name = models.CharField(max_length=255)
    external_id = models.CharField("call id", max_length=255, db_index=True)
    agent = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="calls")
    # What the phone system calls the agent, known or not. Empty if a person chose the agent.
    agent_label = models.CharField(max_length=100, blank=True)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, blank=True, related_name="calls")
    # The agent's team when the call came in, or their first. It stays when the agent moves on.
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="calls")
    site = models.CharField(max_length=100, blank=True)
    # A bot took the call, so only a rubric for bots scores it.
    is_bot = models.BooleanField(default=False)
    direction = models.CharField(max_length=10, choices=Direction, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    received_at = models.DateTimeField(auto_now_add=True)
    # Further columns of the phone system's call record, which rules can read.
    fields = models.JSONField(default=dict, blank=True)

    # Empty means that it is worked out from the speech.
    agent_channel = models.CharField(max_length=5, choices=Channel, blank=True)
    language = models.CharField(max_length=10, blank=True)
    duration = models.FloatField(null=True, blank=True)
    sound = models.CharField(max_length=5, choices=Sound, blank=True)
    keeps_original = models.BooleanField(default=False)
    # Where a transcript that came as a file held secrets, for when its recording comes.
    secret_stretches = models.JSONField(default=list, blank=True)
    # Stretches masked by hand that the audio has yet to lose. Until it has, nobody can play it.
    awaiting_mute = models.JSONField(default=list, blank=True)
    transcriber = models.CharField(max_length=255, blank=True)

    # Only `lifecycle.py` writes the fields of this group.
    state = models.CharField(max_length=12, choices=State, default=State.TRANSCRIBING)
    transcript_state = models.CharField(
        max_length=12, choices=TranscriptState, default=TranscriptState.MISSING
    )
    recording_state = models.CharField(
        max_length=12, choices=RecordingState, default=RecordingState.NONE
    )
    # Whether there is a redacted copy to play.
    has_audio = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    # Rises with every change to the transcript. Work done on an older revision is discarded.
    revision = models.PositiveIntegerField(default=0)

    # A supervisor's reason for taking the call out of scoring.
    not_scorable = models.CharField(max_length=300, blank=True)

    objects = CallQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["agent_label"], condition=Q(agent=None), name="unknown_agents"),
            models.Index(fields=["received_at"], condition=Q(state="failed"), name="failed_calls"),
            models.Index(fields=["team"], condition=Q(state="transcribing"), name="calls_in_work"),
            models.Index(
                fields=["team"], condition=Q(state="assessing"), name="calls_being_assessed"
            ),
            # Proof groups a year of reviews by these.
            models.Index(fields=["id", "team", "site", "language"], name="call_groups"),
        ]

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("reviews:call", args=[self.pk])

    @property
    def date(self) -> datetime:
        """When the call began or, if nobody said, when it came in. Pages say which."""
        return self.started_at or self.received_at

    @property
    def agent_was_chosen(self) -> bool:
        return self.agent_id is not None and not self.agent_label

    @property
    def is_busy(self) -> bool:
        in_work = self.state in (self.State.TRANSCRIBING, self.State.ASSESSING)
        return in_work or bool(self.awaiting_mute)

    @property
    def is_playable(self) -> bool:
        return self.has_audio and not self.awaiting_mute

    @property
    def awaits_other_half(self) -> bool:
        return self.recording_state == self.RecordingState.HALF

    @property
    def awaits_speech(self) -> bool:
        """Whether a recording has come in that has no redacted copy yet."""
        return self.recording_state in AWAITING_SPEECH

    @property
    def has_recording(self) -> bool:
        return self.recording_state != self.RecordingState.NONE

    @property
    def has_one_side(self) -> bool:
        """Whether its recording holds only one of the two parties."""
        return self.sound in self.Channel.values

    @property
    def has_transcript(self) -> bool:
        return self.transcript_state != self.TranscriptState.MISSING

    @property
    def has_sent_transcript(self) -> bool:
        return self.transcript_state == self.TranscriptState.SENT

    @property
    def was_transcribed(self) -> bool:
        return self.transcript_state == self.TranscriptState.TRANSCRIBED

    def lock(self) -> None:
        """Read the call afresh, and keep other writers off it until the transaction ends."""
        self.refresh_from_db(from_queryset=Call.objects.select_for_update())


AWAITING_SPEECH = (Call.RecordingState.HALF, Call.RecordingState.QUEUED, Call.RecordingState.STUCK)


class Key(models.Model):
    """A keyed hash that leads to a call: of an id, a file, a phone number or an agent's label."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="keys", db_index=False)
    digest = models.CharField(max_length=32, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["call", "digest"], name="each_key_once")]

    def __str__(self) -> str:
        return self.digest


class PastScore(models.Model):
    """A score from 0 to 100 that a person gave before CallQA. `call` is empty until it comes in."""

    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="past_scores")
    # Of the call, the reviewer and the date, so that a corrected score replaces the earlier one.
    fingerprint = models.CharField(max_length=32, unique=True)
    id_key = models.CharField(max_length=32, blank=True, db_index=True)
    file_key = models.CharField(max_length=32, blank=True, db_index=True)
    score = models.FloatField()
    reviewer = models.CharField(max_length=150, blank=True)
    reviewed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"past score of call {self.call_id}"


class Utterance(models.Model):
    """One redacted sentence. Evidence and labels point at its id and never copy its text."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="utterances", db_index=False)
    position = models.PositiveIntegerField()
    speaker = models.CharField(max_length=8, choices=[(s.value, s.title()) for s in Speaker])
    voice = models.CharField(max_length=100, blank=True)
    text = models.TextField()
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    # [text, start, end] for each word, where the transcriber gave times.
    words = models.JSONField(default=list)
    doubtful = models.BooleanField(default=False)
    # What the transcriber wrote, once a reviewer has corrected it.
    original_text = models.TextField(blank=True)

    class Meta:
        ordering = ["call_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["call", "position"], name="one_utterance_per_position")
        ]
        indexes = [
            models.Index(fields=["id"], condition=~Q(original_text=""), name="corrected_lines")
        ]

    def __str__(self) -> str:
        return f"utterance {self.position} of call {self.call_id}"


class Encoding(models.Model):
    """A call's sentence vectors, kept so that assessing it again needs no encoder."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="encoding")
    encoder = models.CharField(max_length=255)
    # Half-precision numbers, one row for each utterance.
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return f"vectors of call {self.call_id}"


class Event(models.Model):
    """A line of a call's history: who did what, and why."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="history")
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.CharField(max_length=400)
    reason = models.CharField(max_length=300, blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.action
