import pytest

from callqa.rubrics.clarity import score_warning
from callqa.rubrics.scopes import scope_state, set_scope
from callqa.rubrics.versions import current_version, shipped_rubrics
from tests.factories import scored_call, work


def test_a_new_scope_outdates_the_trial_and_the_page_that_shows_it(editor):
    scored_call()
    editor.save("children", "greets", weight=5)
    editor.post("trial")
    work()
    old = editor.client.get(editor.url("publish")).context
    assert not old["is_outdated"]
    set_scope(editor.series, scope_state(editor.series), directions=["outbound"])
    assert editor.client.get(editor.url("publish")).context["is_outdated"]
    editor.post("publish", seen=editor.seen, scope_seen=old["scope_seen"])
    assert current_version().number == 1


@pytest.mark.parametrize("title", ["N/A", "n.a.", "NA", "Not applicable", "Unsure"])
def test_no_answer_is_named_like_those_that_cost_nothing(editor, title):
    before, seen = editor.draft, editor.opened("children", "greets")["seen"]
    editor.post("options", "greets", title=title, points=0.5, seen=seen)
    assert "cannot have an answer named" in editor.save("children", "greets", **{"title-no": title})
    assert editor.draft == before


def test_a_form_that_can_have_no_automatic_score_is_published_with_a_warning(editor):
    editor.post("add", "criterion", title="Was kind")
    editor.save("children", "was_kind", weight=900)
    page = editor.client.get(editor.url("publish")).text
    assert "Calls will have no automatic score. Rules answer" in page
    assert not any(map(score_warning, shipped_rubrics()))


def test_a_save_that_arrives_twice_is_no_conflict(editor):
    edit = editor.opened("children", "greets") | {"title": "Said hello"}
    for _ in range(2):
        assert "Saved to the draft" in editor.post("part", "children", "greets", **edit).text
