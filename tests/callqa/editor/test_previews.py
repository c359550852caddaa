from callqa.editor.comparison import Comparison
from callqa.editor.models import Trial
from callqa.reviews.holds import hold
from callqa.reviews.models import Answer, Review
from callqa.rubrics.drafts import replace_draft
from callqa.rubrics.scopes import scope_state, set_scope
from ml.rubric.file import read_rubric
from tests.callqa.editor.test_editing import rule
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call, work
from tests.reader import PROMISE, SNIDE

OWN_FORM = """\
key: ours
title: Ours
children:
  - {key: greets, title: Greeted, rule: hello}
  - {key: offers, title: Offered more, rule: upsell}
tags:
  - {key: hello, title: Greets, phrases: [good morning]}
  - {key: upsell, title: Offers more, phrases: [special offer]}
"""


def matches(editor, **wording):
    return editor.post("matches", **{"speaker": "agent", "kind": "wanted"} | wording).text


def tried(editor):
    assert "<progress" in editor.post("trial").text
    work()
    return Comparison.model_validate(Trial.objects.get().result)


def test_a_typed_phrase_shows_the_real_sentences_that_it_finds(editor):
    scored_call(transcript=GOOD_CALL.replace("second charge", "<b>second</b> charge"))
    scored_call(transcript=POOR_CALL)
    page = matches(editor, phrases="i have refund*")
    assert "<strong>1</strong> of the last 2 calls" in page
    assert "<mark>I have refunded</mark> the &lt;b&gt;second" in page
    assert "wrong part" in matches(editor, phrases="i have refund*", edge="first", turns=1)


def test_a_tag_with_a_head_shows_what_would_count_and_not_what_its_phrases_match(editor):
    assert "has not read any calls" in matches(editor, head="rudeness")
    scored_call(transcript=POOR_CALL)
    scored_call(transcript=POOR_CALL, is_read=False)
    scored_call(transcript=f"{GOOD_CALL}\nAgent: {SNIDE}")
    page = matches(editor, head="rudeness", kind="forbidden", phrases="i have refunded")
    assert "<strong>1</strong> of the last 2 calls that the reader has read" in page
    assert "unsure in 1 more" in page
    sure, unsure = page.split("These do not count")
    assert "That is not my problem" in sure
    assert SNIDE in unsure
    assert "<mark>I have refunded</mark>" in unsure


def test_a_regex_that_would_stall_a_backtracking_engine_is_answered(editor):
    scored_call(transcript=f"Agent: {'a' * 5000}!\nCustomer: Pardon?")
    assert "<strong>0</strong>" in matches(editor, regexes="^(a+)+$")


def test_the_builder_offers_the_values_that_real_calls_have(editor):
    scored_call(fields={"outcome": "refund"})
    assert (
        '"outcome": ["refund"]' in editor.client.get(editor.url("part", "children", "greets")).text
    )


def test_a_trial_shows_what_would_change_and_changes_nothing(editor, agent, supervisor):
    good, poor = scored_call(agent), scored_call(agent, POOR_CALL)
    reviewed(poor, supervisor, greets="no")
    before = good.prefills.get()
    editor.save(
        "children", "greets", rule=rule({"kind": "found", "key": "greeting", "negated": True})
    )
    result = tried(editor)
    greets, *others = result.criteria
    assert set(greets.changes) == {("Yes", "No", 1), ("No", "Yes", 1)}
    assert (greets.before.agreed, greets.after.agreed, greets.after.answered) == (1, 0, 1)
    assert not any(other.changes for other in others)
    assert (result.calls, result.reviews, result.changed_scores) == (2, 1, 2)
    assert good.prefills.get() == before

    page = editor.client.get(editor.url("publish")).text
    assert "Yes → No" in page
    assert good.external_id not in page
    editor.save("children", "greets", weight=5)
    assert "changed since this trial" in editor.client.get(editor.url("publish")).text


def test_a_trial_accounts_for_every_score_that_changes(editor, admin):
    scored_call(transcript=GOOD_CALL.replace(", my name is Dana", ""))
    editor.save("children", "agent_name", weight=9)
    result = tried(editor)
    assert (result.changed_answers, result.changed_scores, result.reweighed_scores) == (0, 1, 1)
    assert "In 1 call the answers stay the same" in editor.client.get(editor.url("trial")).text

    today = len(editor.draft.criteria)
    replace_draft(editor.series, admin, read_rubric(OWN_FORM), editor.seen)
    result = tried(editor)
    assert (result.added_answers, result.removed_answers) == (1, today - 1)
    assert (result.changed_answers, result.changed_scores) == (today, 1)
    assert editor.client.get(editor.url("trial")).text.count("No longer asked") == today - 1


def test_a_trial_says_how_many_reviews_its_agreement_rests_on(editor, agent, supervisor, admin):
    for _ in range(5):
        reviewed(scored_call(agent), supervisor)
    Answer.objects.filter(criterion="greets", review__in=Review.objects.all()[:3]).delete()
    replace_draft(editor.series, admin, read_rubric(OWN_FORM), editor.seen)
    result = tried(editor)
    assert (result.before.agreement.reviews, result.before.agreement.share) == (5, 1)
    assert (result.after.agreement.reviews, result.after.agreement.share) == (2, None)
    page = editor.client.get(editor.url("trial")).text
    assert '2 of 2</span><div class="help">from 2 reviews</div>' in page


def test_a_trial_counts_the_calls_that_a_new_auto_fail_would_catch(editor):
    scored_call()
    scored_call(transcript=GOOD_CALL.replace(", my name is Dana", ""))
    editor.save("children", "agent_name", auto_fail="form")
    result = tried(editor)
    assert (result.before.auto_fails, result.after.auto_fails) == (0, 1)


def test_a_trial_counts_an_auto_fail_that_the_reader_has_yet_to_confirm(editor):
    scored_call()
    editor.post("add", "tag", title="Notice", speaker="agent", phrases="call is recorded")
    notice = rule({"kind": "found", "key": "notice"})
    editor.save("children", "greets", rule=notice, auto_fail="form")
    assert tried(editor).after.auto_fails == 1
    assert "the reader must confirm each one" in editor.client.get(editor.url("trial")).text


def test_a_trial_shows_a_new_alert_and_a_new_cap_on_the_calls_that_are_read(editor):
    scored_call()
    scored_call(is_read=False)
    scored_call(transcript=GOOD_CALL.replace("I will sort that out for you.", PROMISE))
    editor.save("tags", "false_promise", alert="on")
    editor.save("rubric", "support", critical_cap=30)
    result = tried(editor)
    assert (result.calls, result.alerts_before, result.alerts_after) == (2, 0, 1)
    assert [(call.before, call.after) for call in result.most_changed] == [(60, 30)]
    assert "Only calls that the reader has read" in editor.client.get(editor.url("trial")).text


def test_a_trial_does_not_name_a_call_to_its_blind_scorer(editor, call, admin):
    admin.is_supervisor = admin.supervises_all = True
    admin.save()
    editor.save("children", "greets", rule=rule({"kind": "found", "key": "profanity"}))
    tried(editor)
    assert call.external_id in editor.client.get(editor.url("trial")).text
    Review.objects.filter(pk=hold(call, admin).pk).update(is_blind=True)
    assert call.external_id not in editor.client.get(editor.url("trial")).text


def test_a_trial_takes_only_calls_in_scope(editor):
    for site in ("Leeds", "Manila", "Leeds"):
        scored_call(site=site)
    set_scope(editor.series, scope_state(editor.series), sites=["Leeds"])
    editor.save("rubric", "support", pass_mark=0)
    assert tried(editor).calls == 2
