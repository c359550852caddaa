from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.rubrics.versions import current_version
from callqa.tags import pool
from callqa.tags.dealing import answer, deal, skip
from callqa.tags.models import Offer
from callqa.trained.models import ModelKind
from callqa.trained.starter import STARTER_SENTENCES
from callqa.trained.versions import keep, make_current
from ml.patterns.tags import Tag
from ml.tagging.examples import load_starter_examples
from ml.tagging.training.sentence_models import train_sentence_models
from tests.callqa.tags.factories import label
from tests.factories import GOOD_CALL, POOR_CALL, scored_call


def waiting():
    return list(Offer.objects.filter(annotator=None).values_list("utterance__text", flat=True))


def test_opening_the_workbench_fills_the_pool_without_a_model(call, agent, annotator):
    scored_call(agent)
    assert deal(annotator) == []

    run_pending([Lane.QUICK])

    assert sorted(waiting()) == sorted(call.utterances.values_list("text", flat=True))
    assert deal(annotator)
    assert not Job.objects.unfinished().filter(name="tags.fill_pool")


def test_a_wording_that_was_labelled_skipped_or_dealt_does_not_return(call, agent, annotator):
    pool.fill_pool()
    hand = deal(annotator)
    answer(hand[0], annotator, {}, ["hold"])
    skip(hand[1], annotator)
    scored_call(agent)

    pool.fill_pool()

    firsts = Offer.objects.filter(annotator=None, is_second=False)
    texts = {offer.utterance.text for offer in firsts}
    assert len(texts) == len(GOOD_CALL.splitlines()) - len(hand)
    assert texts.isdisjoint(offer.utterance.text for offer in hand)
    assert len(deal(annotator)) == len(hand)


def test_labels_in_older_calls_keep_their_wordings_out(apology, agent, annotator, monkeypatch):
    pool.fill_pool()
    label(apology, annotator, empathy="good")
    scored_call(agent)
    monkeypatch.setattr(pool, "RECENT_CALLS", 1)

    pool.fill_pool()

    assert apology.text not in waiting()
    assert len(waiting()) == len(GOOD_CALL.splitlines()) - 1


def test_with_a_model_its_doubt_sets_the_order(agent):
    rubric = current_version().rubric
    rubric = rubric.model_copy(update={"tags": (Tag(key="hold", title="Announces a wait"),)})
    starter = load_starter_examples(STARTER_SENTENCES)
    waits = [example for example in starter if "hold" in example.tags]
    make_current(
        keep(ModelKind.SENTENCES, train_sentence_models(rubric, waits[:30] + starter[:60]).save)
    )
    scored_call(agent, "Customer: Hold on.\nAgent: One moment.\nCustomer: It is raining here.")

    pool.fill_pool()

    # The model has nothing to say of a customer's sentence, so those come last.
    assert Offer.objects.earliest("rank").utterance.text == "One moment."
    assert not pool.is_stale()


def test_doubtful_lines_and_other_speakers_are_left_out(call):
    call.utterances.filter(position__lt=5).update(doubtful=True)
    call.utterances.filter(position__gt=5).update(speaker="other")

    pool.fill_pool()

    assert waiting() == ["Yes, it is on the letter that you sent."]


def test_the_pool_goes_stale_with_new_calls_or_labels(lines, agent, annotator, monkeypatch):
    pool.fill_pool()
    assert not pool.is_stale()

    scored_call(agent, POOR_CALL)
    assert pool.is_stale()
    pool.fill_pool()

    monkeypatch.setattr(pool, "LABELS_BETWEEN_FILLINGS", 2)
    label(lines[0], annotator)
    assert not pool.is_stale()
    label(lines[1], annotator)
    assert pool.is_stale()


def test_without_calls_there_is_nothing_to_fill(annotator):
    assert not Call.objects.exists()
    assert deal(annotator) == []
    assert not Job.objects.exists()
