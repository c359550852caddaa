import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from callqa.calls.models import Utterance
from callqa.jobs.models import Lane
from callqa.jobs.worker import run_pending
from callqa.tags.examples import labelled_examples
from callqa.tags.models import LabelFile, Sentence
from ml.text.encoder import encoder_for
from tests.callqa.tags.factories import label


@pytest.fixture
def upload(admin, client_of):
    def imported(content, name="labels.csv"):
        data = content.encode() if isinstance(content, str) else content
        client_of(admin).post(reverse("tags:files"), {"file": SimpleUploadedFile(name, data)})
        run_pending([Lane.SLOW])
        file = LabelFile.objects.first()
        assert file.is_finished
        assert not file.stored.exists()
        return file

    return imported


@pytest.fixture
def download(admin, client_of):
    return lambda suffix: client_of(admin).get(reverse("tags:export", args=[suffix])).getvalue()


def taught():
    examples = labelled_examples(encoder_for("en"))
    assert len({example.call for example in examples}) == 1
    return [(e.text, e.speaker, e.before, e.tags, e.known, e.transcriber) for e in examples]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_an_export_imports_as_the_same_examples(suffix, lines, annotator, upload, download):
    Utterance.objects.filter(pk=lines[1].pk).update(text='=SUM(A1)|"café"; +1, @you')
    Utterance.objects.filter(pk=lines[5].pk).update(doubtful=True)
    label(lines[1], annotator, asks_reason=None)
    label(lines[2], annotator, trouble=None)
    label(lines[3], annotator, empathy="bad", ownership=None)
    label(lines[6], annotator)
    before, exported = taught(), download(suffix)

    again = upload(exported, f"labels.{suffix}")
    assert (again.added, again.changed, again.unchanged, again.problems) == (0, 0, 4, [])

    Sentence.objects.all().delete()
    assert upload(exported, f"labels.{suffix}").added == 4
    assert taught() == before


def test_a_formula_stays_text_in_a_spreadsheet(apology, annotator, download):
    Utterance.objects.filter(pk=apology.pk).update(text="\t=1+1")
    label(apology, annotator)

    [row] = csv.DictReader(io.StringIO(download("csv").decode("utf-8-sig")))

    assert (row["text"], row["tags"]) == ("'=1+1", "none")


def test_a_sheet_as_people_keep_it(upload):
    sheet = (
        "Our labels;;\r\n\r\nSentence;Label;Quality\r\n"
        "I’m sorry, I’ll fix it;Shows empathy;Good\r\n"
        "I’m sorry, I’ll fix it;Takes ownership;\r\n"
        "One moment;hold, Clarifies the need: bad;\r\n"
        "It is raining;None;\r\n"
    )

    assert upload(sheet.encode("cp1252")).problems == []

    used = ["clarifies", "empathy", "hold", "ownership"]
    assert list(
        Sentence.objects.order_by("pk").values_list("text", "speaker", "tags", "known")
    ) == [
        ("I’m sorry, I’ll fix it", "agent", {"empathy": "good", "ownership": None}, used),
        ("One moment", "agent", {"hold": None, "clarifies": "bad"}, used),
        ("It is raining", "agent", {}, used),
    ]


def test_rows_that_cannot_be_used_are_named(upload):
    file = upload(
        "speaker,text,tags\n"
        "agent,Hello,greeting\n"
        "agent,Hello there,greeting greting\n"
        "agent,Not got to yet,\n"
        "robot,Hi,greeting\n"
        "customer,Hi,greeting\n"
        "agent,Sorry,empathy:great\n"
        "agent,,none\n"
    )

    assert (file.added, file.rejected) == (1, 6)
    assert file.problems == [
        'labels.csv, row 3: The rubric has no tag "greting".',
        'labels.csv, row 4: The tags are empty. Write "none" for a sentence that has none.',
        'labels.csv, row 5: The speaker is "robot". Write agent or customer.',
        'labels.csv, row 6: "greeting" is not a tag for what the customer says.',
        'labels.csv, row 7: The quality is "great". Write good or bad.',
        "labels.csv, row 8: The text is empty.",
    ]


def test_lines_of_json_that_cannot_be_used_are_named(upload):
    file = upload('{"text": "Hi", "tags": ["greeting"]}\n\n{"text": "Hi"}\n{"text":', "a.jsonl")

    assert file.added == 1
    assert file.problems == [
        'a.jsonl, line 3: "tags" is missing or holds the wrong kind of value.',
        "a.jsonl, line 4: This is not a whole JSON object. Write one object on each line.",
    ]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_json_array_is_read_whole_or_not_at_all(upload, gap):
    rows = [json.dumps({"text": text, "tags": ["greeting"]}) for text in ("Hi", "Hello")]
    array = gap.join(["[", rows[0] + ",", rows[1], "]"])

    cut = upload(array[:-1], "a.jsonl")
    assert (cut.added, len(cut.problems)) == (0, 1)
    whole = upload(array, "a.jsonl")
    assert (whole.added, whole.problems) == (2, [])


def test_a_file_without_tags_is_refused(upload):
    assert upload("text\nHello\n").problems == ['labels.csv has no column named "tags"']


def test_imported_sentences_are_redacted_in_their_context(upload):
    row = {"speaker": "customer", "before": "What is your PIN?", "text": "It is 4921."}
    upload(json.dumps(row | {"tags": ["known_customer"], "call": "07700 900123"}))

    stored = str(Sentence.objects.values().get())
    assert "It is [" in stored
    assert "is 4921" not in stored
    assert "07700" not in stored


def test_a_file_corrects_a_file_and_keeps_what_it_does_not_cover(upload):
    upload("text,tags\nSorry,empathy:good\n")
    upload("text,tags\nSorry,hold\n")
    assert upload("text,tags\nSorry,empathy:bad\n").changed == 1

    sentence = Sentence.objects.get()
    assert (sentence.tags, sentence.in_conflict) == ({"empathy": "bad", "hold": None}, False)


def test_a_file_does_not_overrule_a_person(apology, annotator, upload, download):
    label(apology, annotator, empathy="good")

    upload(download("csv").replace(b"empathy:good", b"empathy:bad"))

    assert Sentence.objects.get().in_conflict
