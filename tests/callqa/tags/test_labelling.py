import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.models import Encoding
from callqa.refusal import Refusal
from callqa.reviews.transcript_edits import mask_words
from callqa.tags.examples import count_labelled_since, labelled_examples
from callqa.tags.labelling import decide, withdraw_label
from callqa.tags.models import Label, Sentence
from ml.text.encoder import encoder_for
from tests.callqa.tags.factories import label


def test_agreeing_labels_make_one_example_in_its_context(apology, annotator, other_annotator):
    label(apology, annotator, empathy="good")
    label(apology, other_annotator, empathy=None)

    encoder = encoder_for("en")
    [example] = labelled_examples(encoder)

    assert (example.text, example.speaker) == ("I am so sorry about that.", "agent")
    assert example.before == "I was charged twice this month and I am upset about it."
    assert (example.tags, example.call) == ({"empathy": "good"}, str(apology.call_id))
    assert {"hold", "empathy"} <= example.known
    assert example.known.isdisjoint({"trouble", "engagement"})
    vectors = encoder.encode([example.text, example.before])
    assert [example.vector @ vectors[0], example.before_vector @ vectors[1]] == pytest.approx(
        [1, 1], abs=0.01
    )
    assert Encoding.objects.count() == 1


def test_past_the_limit_the_newest_labels_are_kept_wherever_they_came_from(apology, annotator):
    Sentence.objects.create(text="From an old file.", speaker="agent")
    label(apology, annotator, empathy="good")
    encoder = encoder_for("en")
    assert [example.text for example in labelled_examples(encoder, 1)] == [apology.text]

    Encoding.objects.all().delete()
    Sentence.objects.create(text="From a new file.", speaker="agent")
    assert [example.text for example in labelled_examples(encoder, 1)] == ["From a new file."]
    assert not Encoding.objects.exists()


def test_masking_reaches_a_labelled_sentence(apology, annotator, supervisor):
    label(apology, annotator, empathy="good")
    mask_words(apology, 8, 13, supervisor)

    [example] = labelled_examples(encoder_for("en"))

    assert example.text.startswith("I am so [")
    assert "sorry" not in example.text


def test_a_disputed_tag_is_neither_present_nor_absent(apology, annotator, other_annotator):
    label(apology, annotator, empathy="good", ownership=None)
    sentence = label(apology, other_annotator, empathy="good")

    assert sentence.in_conflict
    assert sentence.tags == {"empathy": "good"}
    assert "ownership" not in sentence.known


def test_a_disputed_quality_keeps_its_tag(apology, annotator, other_annotator):
    label(apology, annotator, empathy="good")
    sentence = label(apology, other_annotator, empathy="bad")

    assert (sentence.tags, sentence.in_conflict) == ({"empathy": None}, True)


def test_an_admin_decides_a_conflict(apology, annotator, other_annotator, admin, client_of):
    label(apology, annotator, empathy="good", ownership=None)
    sentence = label(apology, other_annotator, empathy="bad")
    client = client_of(admin)
    page = client.get(reverse("tags:conflicts")).text
    assert all(words in page for words in (apology.text, "Takes ownership", "Hana Sato"))

    answers = {"known": ["empathy", "ownership"], "tag-empathy": "bad", "tag-ownership": "no"}
    client.post(reverse("tags:decide", args=[sentence.pk]), answers)

    sentence.refresh_from_db()
    assert (sentence.tags, sentence.in_conflict) == ({"empathy": "bad"}, False)
    assert "ownership" in sentence.known
    with pytest.raises(Refusal):
        decide(sentence, admin, {}, ["empathy"])


def test_a_label_after_a_decision_can_reopen_it(apology, annotator, supervisor, colleague, admin):
    label(apology, annotator, hold=None)
    decide(label(apology, supervisor), admin, {}, ["hold"])

    assert label(apology, colleague, hold=None).in_conflict


def test_an_admin_does_not_decide_on_their_own_call(apology, agent, annotator, other_annotator):
    label(apology, annotator, rudeness=None)
    label(apology, other_annotator)
    agent.is_admin = True

    assert not Sentence.objects.decidable_by(agent)


def test_only_a_change_to_the_settled_label_counts_as_new(lines, annotator, other_annotator):
    label(lines[0], annotator, greeting=None)
    trained_at = timezone.now()
    label(lines[0], other_annotator, greeting=None)
    label(lines[1], annotator, asks_reason=None)

    assert (count_labelled_since(trained_at), count_labelled_since(None)) == (1, 2)


def test_a_sentence_leaves_the_store_with_its_last_label(apology, annotator):
    label(apology, annotator, empathy="good")
    withdraw_label(apology, annotator)

    assert not Sentence.objects.exists()


def test_a_supervisor_tags_a_line_and_corrects_it(apology, supervisor, client_of):
    client = client_of(supervisor)
    url = f"{reverse('tags:line', args=[apology.call_id])}?utterance={apology.pk}"

    client.post(url, {"known": ["empathy", "hold"], "tag-hold": "yes"})
    assert 'name="tag-hold" value="yes" checked' in client.get(url).text
    client.post(url, {"known": ["empathy", "hold", "trouble"], "tag-empathy": ["yes", "good"]})

    given = Label.objects.get()
    assert (given.tags, given.known) == ({"empathy": "good"}, ["empathy", "hold"])
    client.post(url, {"withdraw": "yes"})
    assert not Label.objects.exists()
