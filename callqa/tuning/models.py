from django.db import models

from callqa.calls.models import Utterance


class Mention(models.Model):
    """A name or a term that a reviewer wrote into a line. The vocabulary is worked out from these.

    A call's mentions are written anew in the transaction of each change to its transcript.
    """

    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="+")
    word = models.TextField()
    phrase = models.TextField()
    is_personal = models.BooleanField()

    def __str__(self) -> str:
        return f"mention in utterance {self.utterance_id}"


class RemovedWord(models.Model):
    """A word that must stay out of the vocabulary. As a keyed hash, it can outlive its calls."""

    digest = models.CharField(max_length=32, primary_key=True)

    def __str__(self) -> str:
        return self.digest
