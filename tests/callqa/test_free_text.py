import pytest
from django.urls import reverse

from callqa.accounts.models import Centre
from callqa.coaching.actions import record, reword
from callqa.reviews.disputes import acknowledge, contest, decide
from callqa.reviews.reviewing import add_comment
from tests.factories import reviewed

NAMED = "You spoke to Mrs Smart too fast."


@pytest.mark.parametrize("masks_names", [True, False])
def test_every_note_follows_the_setting_for_names(
    call, agent, supervisor, colleague, client_of, masks_names
):
    Centre.objects.update_or_create(pk=1, defaults={"masks_names": masks_names})
    add_comment(call, supervisor, NAMED)
    review = reviewed(call, supervisor, greets="no")
    acknowledge(call, agent, NAMED)
    dispute = contest(call, agent, "greets", "yes", NAMED)
    decide(dispute, colleague, "no", NAMED)
    noted, changed = (record(agent, supervisor, "greets", "Greeted", t) for t in (NAMED, "Smile."))
    reword(changed, NAMED)
    stored = [comment.text for comment in review.comments.all()]
    stored += [dispute.reason, dispute.decision, noted.note, changed.note]
    url = reverse("reviews:action", args=[call.pk, "void"])
    client_of(colleague).post(url, {"reason": NAMED})
    stored.append(call.history.last().reason)
    assert ["Smart" not in text for text in stored] == [masks_names] * 7


def test_a_writer_is_told_what_will_be_masked(supervisor, client_of):
    def warning(text):
        return client_of(supervisor).post(reverse("masking"), {"text": text}).json()["warning"]

    assert warning("Her PIN is 4821 and she is cross").endswith("“4821” as [PIN]")
    assert warning("Warm  tone.\nWell done.") == ""


def test_the_warning_for_a_correction_knows_the_line_before_it(call, supervisor, client_of):
    call.utterances.filter(position=4).update(text="What is your password?")
    url = reverse("reviews:correction_masking", args=[call.pk])
    data = {"utterance": call.utterances.get(position=5).pk, "text": "Bluebird"}
    assert "“Bluebird” as [password]" in client_of(supervisor).post(url, data).json()["warning"]
