import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from callqa.jobs.models import Job
from callqa.rubrics.versions import current_version, publish
from callqa.tags import pool
from callqa.trained.models import DetectorChoice, ModelKind
from callqa.trained.versions import keep, make_current
from ml.rubric.editing import with_part
from ml.rubric.file import write_rubric
from ml.tagging.hybrid import Detector
from ml.tagging.report import REPORT_FILE, Figures, Report, TagReport, wording_of
from tests.callqa.tags.factories import pool_of


def train(on_own_labels=True):
    """The pages read only the report, so it stands for the models."""
    [hold] = (tag for tag in current_version().rubric.tags if tag.key == "hold")
    overall = Figures(found=30, missed=10, false_alarms=20, true_negatives=980)
    tiny = Figures(found=1, missed=2, false_alarms=0, true_negatives=7)
    learned = TagReport(
        above=(),
        positives=40,
        on_own_labels=on_own_labels,
        default=Detector.HYBRID,
        partner=Detector.TAABLM,
        thresholds={},
        figures=dict.fromkeys(Detector, overall),
        by_transcriber={"whisper-tiny": dict.fromkeys(Detector, tiny)},
        wording=wording_of(hold),
        top_terms=(("<b>one moment", 2.5),),
        tree="If it says “hold”: tag it\nOtherwise: leave it",
    )
    counts = {"own_sentences": 1040, "starter_sentences": 0}
    report = Report(encoder="", language="en", with_context=(), tags={"hold": learned}, **counts)
    text = report.model_dump_json()
    make_current(keep(ModelKind.SENTENCES, lambda to: (to / REPORT_FILE).write_text(text, "utf-8")))


@pytest.fixture
def read(admin, client_of):
    def words(name, *arguments):
        return " ".join(
            strip_tags(client_of(admin).get(reverse(name, args=arguments)).text).split()
        )

    return words


def test_detectors_are_compared_with_their_sample_sizes(read):
    train()

    page = read("tags:tag", "hold")

    assert "TAABLM Default In use 60% of 50 75% of 40 98.0% of 1,000" in page
    assert "Transcribed by whisper-tiny Phrases and regexes 100% of 1 33% of 3 100.0% of 7" in page
    assert "your centre's own labels" in page
    assert "&lt;b&gt;one moment" in page
    assert "If it says “hold”: tag it" in page


def test_figures_from_the_starter_sentences_say_so(read):
    train(on_own_labels=False)

    assert "which a model wrote and labelled" in read("tags:tag", "hold")
    assert "Announces a wait Hybrid 60% of 50 75% of 40 Starter sentences" in read("tags:tags")


def test_figures_are_withdrawn_once_examples_change_what_is_found(read, admin):
    train()
    rubric = current_version().rubric
    hold = rubric.tag("hold").model_copy(update={"examples": ("Stay on the line, would you?",)})
    publish(write_rubric(with_part(rubric, hold)), admin)

    assert "Announces a wait Hybrid Changed since it was measured" in read("tags:tags")
    page = read("tags:tag", "hold")
    assert "Phrases and examples Changed since it was measured Logistic regression 60%" in page
    assert "Stay on the line, would you? example" in page


def test_before_any_model_the_phrases_do_the_work(read):
    page = read("tags:tags")

    assert "Greets Phrases and regexes + reader Not measured with the reader yet" in page
    assert "No model has learned this tag yet" in read("tags:tag", "greeting")


def test_an_admin_overrides_the_default_and_returns_to_it(admin, client_of, read):
    train()
    Job.objects.all().delete()
    client, url = client_of(admin), reverse("tags:tag", args=["hold"])

    client.post(url, {"detector": "j48s"})

    assert "J48S tree In use" in read("tags:tag", "hold")
    assert Job.objects.get().name == "scoring.reassess"
    client.post(url, {"detector": ""})
    assert not DetectorChoice.objects.exists()


@pytest.mark.parametrize(("tag", "detector"), [("hold", "oracle"), ("greeting", "taablm")])
def test_a_detector_that_does_not_exist_cannot_be_chosen(tag, detector, admin, client_of):
    train()

    client_of(admin).post(reverse("tags:tag", args=[tag]), {"detector": detector})

    assert not DetectorChoice.objects.exists()


def test_a_new_model_makes_the_pool_stale(lines):
    pool_of(lines)
    assert not pool.is_stale()

    train()

    assert pool.is_stale()
