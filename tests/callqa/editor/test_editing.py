import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from callqa.editor.forms import form_for
from callqa.reviews.models import QueueEntry
from callqa.rubrics import drafts
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import scope_state
from callqa.rubrics.versions import current_version, shipped_rubrics
from ml.rubric.editing import all_parts, fingerprint
from ml.rubric.file import read_rubric
from ml.rubric.form import PlanPoint
from tests.factories import reviewed, scored_call


def rule(*rows):
    return json.dumps({"kind": "and", "rows": rows})


def delete(editor, shelf, key):
    seen = fingerprint(all_parts(editor.draft)[shelf, key], whole=True)
    return editor.client.post(
        editor.url("delete", shelf, key),
        {"seen": seen},
        follow=True,
        headers={"Referer": editor.url("tags")},
    ).text


@pytest.mark.parametrize("rubric", shipped_rubrics(), ids=lambda rubric: rubric.key)
def test_saving_an_untouched_form_changes_nothing(rubric):
    for part in all_parts(rubric).values():
        form = form_for(rubric, part, {f.name: f.value() for f in form_for(rubric, part)})
        assert form.is_valid(), form.errors
        assert part.model_copy(update=form.values()) == part


def test_a_new_criterion_is_built_renamed_and_published_under_one_key(editor):
    editor.post("add", "criterion", title="Logged a refund?", parent="closure")
    logged = rule({"kind": "field", "key": "outcome code", "value": "refund"})
    page = editor.save("children", "logged_a_refund", title="Coded", method="rule", rule=logged)
    assert "“outcome code” is “refund”" in page
    assert current_version().number == 1
    editor.post("publish", seen=editor.seen)
    call = scored_call(fields={"Outcome code": "Refund"})
    assert call.prefills.get().values["logged_a_refund"] == "yes"
    assert Series.main().draft is None


def test_a_deleted_criterions_key_is_never_given_to_another(editor):
    delete(editor, "children", "greets")
    editor.post("publish", seen=editor.seen)
    editor.post("add", "criterion", title="Greets", parent="greeting")
    assert editor.draft.children[0].children[-1].key == "greets_2"


@pytest.mark.parametrize(
    ("shelf", "key", "changes", "message"),
    [
        ("children", "greets", {"rule": rule()}, "Add a condition"),
        ("children", "greets", {"points-yes": 0}, "more points than another"),
        ("children", "greets", {"plan": "No colon"}, "Line 1 should be a short title"),
        ("tags", "hold", {"phrases": "hold on\n(one|a moment"}, "Line 2, (one|a moment"),
        ("tags", "hold", {"regexes": r"(a)\1"}, "not a regex that RE2 accepts"),
        ("tags", "next_steps", {"good": "", "bad": ""}, "That would break “Said what happens"),
        ("tags", "greeting", {"speaker": "customer"}, "finds “Greets” in what the agent says"),
        ("tags", "greeting", {"head": "nonsense"}, "Select a valid choice"),
        ("rubric", "support", {"critical_cap": 101}, "less than or equal to 100"),
    ],
)
def test_a_wrong_edit_is_explained_and_not_saved(editor, shelf, key, changes, message):
    assert message in editor.save(shelf, key, **changes)
    assert Series.main().draft is None


def test_two_admins_keep_each_others_edits_and_are_told_of_a_clash(editor):
    same, section = editor.opened("children", "greets"), editor.opened("children", "greeting")
    editor.save("children", "greets", title="Said hello")
    editor.post("part", "children", "greeting", **section | {"weight": 30})
    assert "Keep mine" in editor.post("part", "children", "greets", **same | {"weight": 9}).text
    greets = editor.draft.criterion("greets")
    assert (greets.title, greets.weight, editor.draft.children[0].weight) == ("Said hello", 2, 30)
    editor.post("part", "children", "greets", **same | {"overwrite": fingerprint(greets)})
    assert editor.draft.criterion("greets").title == "Greeted the customer"


def test_nobody_publishes_or_discards_edits_that_they_have_not_seen(editor):
    editor.save("children", "greets", weight=3)
    seen = editor.seen
    editor.save("children", "greets", weight=4)
    editor.post("publish", seen=seen)
    editor.post("discard", seen=seen)
    assert (current_version().number, editor.draft.criterion("greets").weight) == (1, 4)


def test_deleting_what_is_in_use_says_by_what(editor):
    assert "is used by “Greeted the customer”" in delete(editor, "tags", "greeting")
    assert "“Verified before touching the account”" in delete(editor, "children", "asks_identity")
    assert Series.main().draft is None


def test_a_criterion_cannot_move_above_the_one_that_it_depends_on(editor):
    editor.post("move", "verifies_first", step="up")
    assert Series.main().draft is None


def test_a_plan_and_a_third_answer_are_saved_with_the_version(editor):
    editor.save("children", "greets", method="judge", plan="Warm: Sounds glad: really.\r\n")
    seen = fingerprint(editor.draft.criterion("greets"))
    editor.post("options", "greets", title="Partly", points="0.5", seen=seen)
    editor.post("publish", seen=editor.seen)
    greets = current_version().rubric.criterion("greets")
    assert greets.plan == (PlanPoint(title="Warm", description="Sounds glad: really."),)
    assert greets.option("partly").points == 0.5


def test_a_new_answer_never_takes_a_removed_ones_place_in_reports(editor):
    def change(**data):
        editor.post("options", "greets", seen=fingerprint(editor.draft.criterion("greets")), **data)
        return editor.draft.criterion("greets").options[-1].key

    partly = change(title="Частично", points=0.5)
    editor.post("publish", seen=editor.seen)
    change(remove=partly)
    assert change(title="Отлично", points=2) != partly
    assert change(title="Частично", points=0.5) == partly


def test_a_pasted_example_is_redacted_before_it_can_be_published(editor):
    pasted = "So that is card 4111 1111 1111 1111, thank you."
    editor.save("tags", "thanks", examples=pasted, counterexamples=pasted)
    editor.post("add", "tag", title="Reads back", speaker="agent", examples=f"Right. {pasted}")
    assert editor.draft.tag("thanks").examples == ("So that is card [card number], thank you.",)
    assert editor.draft.tag("reads_back").examples
    assert "4111" not in editor.client.get(editor.url("export")).text


def test_an_edit_that_would_leave_the_draft_unreadable_is_refused(editor, admin):
    tag = editor.draft.tag("thanks")
    with pytest.raises(drafts.Unfit, match="at most 1000"):
        drafts.update_part(editor.series, admin, tag, fingerprint(tag), {"examples": ("a" * 1001,)})
    assert editor.draft.tag("thanks") == tag


def test_the_wording_of_a_failure_reaches_the_lists(editor, agent, supervisor):
    editor.save("children", "no_profanity", failure="bad language")
    editor.post("publish", seen=editor.seen)
    call = scored_call(agent)
    reviewed(call, supervisor, no_profanity="no")
    assert QueueEntry.objects.get(call=call).reasons[0] == "bad language"


def test_a_script_keeps_the_order_of_its_steps(editor):
    page = editor.post("add", "script", title="Close", steps=["thanks", "", "anything_else"])
    assert editor.draft.modules[0].steps == ("thanks", "anything_else")
    assert "Steps, in order" in page.text


def test_an_empty_rubric_borrows_the_tag_that_its_hold_rule_needs(editor):
    editor.client.post(reverse("rubrics:rubric"), {"title": "Chat", "model": ""})
    editor.series = Series.objects.get(is_main=False)
    [question] = editor.draft.criteria
    short_holds = rule({"kind": "metric", "key": "longest_hold", "operator": "<", "value": "60"})
    assert "one to borrow" in editor.save("children", question.key, rule=short_holds)
    editor.post("borrow", tag="hold")
    assert "Saved" in editor.save("children", question.key, rule=short_holds)
    assert editor.draft.tag("hold").phrases == current_version().rubric.tag("hold").phrases


def test_a_file_saved_on_windows_becomes_the_draft_and_can_be_taken_back(editor):
    text = current_version().text.replace("pass_mark: 80", "pass_mark: 95").replace("\n", "\r\n")
    file = SimpleUploadedFile("form.yaml", text.encode("utf-16"))
    assert "<ins>95</ins>" in editor.post("versions", file=file, seen=editor.seen).text
    assert read_rubric(editor.client.get(editor.url("export")).text) == editor.draft
    editor.post("publish", seen=editor.seen)
    assert "<ins>80</ins>" in editor.client.get(editor.url("versions"), {"old": 2, "new": 1}).text
    editor.post("restore", 1, seen=editor.seen)
    assert (editor.draft.pass_mark, current_version().rubric.pass_mark) == (80, 95)


def test_a_head_an_alert_and_a_cap_are_saved_exported_imported_and_cleared(editor):
    editor.save("tags", "customer_pause", head="legal_threat", alert="on")
    editor.save("rubric", "support", critical_cap=0)
    exported = editor.client.get(editor.url("export")).content

    def settings():
        tag = editor.draft.tag("customer_pause")
        return tag.head, tag.alert, editor.draft.critical_cap

    editor.save("tags", "customer_pause", head="", alert="")
    editor.save("rubric", "support", critical_cap="")
    assert settings() == (None, False, None)
    page = editor.post("versions", file=SimpleUploadedFile("a.yaml", exported), seen=editor.seen)
    assert settings() == ("legal_threat", True, 0)
    assert "<ins>Threatens legal action</ins>" in page.text


def test_a_tag_borrowed_from_a_template_keeps_its_head_and_its_alert(editor):
    editor.post("borrow", tag="threat_or_pressure")
    editor.post("borrow", tag="do_not_call")
    assert editor.draft.tag("threat_or_pressure").head == "pressure"
    assert editor.draft.tag("do_not_call").alert


@pytest.mark.parametrize("title", ["Collections", "Outbound sales"])
def test_a_template_can_be_published_and_scores_a_call(editor, title):
    editor.client.post(reverse("rubrics:rubric"), {"title": "Own", "model": f"Template: {title}"})
    editor.series = Series.objects.get(is_main=False)
    editor.post("publish", seen=editor.seen)
    assert scored_call().prefills.get().values["honest_claims"] == "yes"


def test_a_broken_file_is_refused_with_its_place(editor):
    text = current_version().text.replace("rule: greeting", "rule: greting")
    page = editor.post("versions", file=SimpleUploadedFile("form.yaml", text.encode())).text
    line = text[: text.index("rule: greting")].count("\n") + 1
    assert f"form.yaml, line {line} (greeting &gt; greets)" in page
    assert Series.main().draft is None


def test_a_new_rubric_starts_from_a_template_and_goes_with_its_draft(editor):
    data = {"title": "Renewals", "model": "Template: Outbound survey"}
    editor.client.post(reverse("rubrics:rubric"), data)
    editor.series = Series.objects.get(is_main=False)
    seen = scope_state(editor.series)
    editor.post("scope", directions="outbound", other_site="Cork", is_active="on", seen=seen)
    assert (editor.draft.modules[0].key, editor.series.scope) == (
        "survey_script",
        "Outbound calls at Cork",
    )
    editor.post("discard", seen=editor.seen)
    assert Series.objects.count() == 1


def test_a_criterion_in_no_section_says_that_its_auto_fail_zeroes_the_form(editor):
    warning = "Zeroes the whole form, as it is in no section"
    assert warning not in editor.client.get(editor.url("part", "children", "courteous")).text
    assert warning in editor.post("add", "criterion", title="Disclosed").text
    editor.save("children", "disclosed", auto_fail="section")
    assert warning in editor.client.get(editor.url("publish")).text


def test_a_phrase_that_is_used_again_keeps_its_one_tag(editor):
    def use(phrase, speaker="agent"):
        fields = {"title": f"Says “{phrase}”", "phrases": phrase, "speaker": speaker}
        return editor.post("phrase", **fields).json()

    before, first = len(editor.draft.tags), use("one moment")
    assert use("one moment") == use("One  moment") == first
    assert use("one moment", "customer")["key"] != first["key"]
    assert len(editor.draft.tags) == before + 2
