import pytest
from django.urls import reverse


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (
            '{"points": [{"title": "Kind", "description": "Was <kind>."}]}',
            "Kind: Was &lt;kind&gt;.",
        ),
        ((503, {}), "Mine: As typed.</textarea>"),
    ],
)
def test_a_server_drafts_a_plan_or_leaves_the_typed_one(server, admin, client_of, said, shown):
    server.script = [said]
    form = {"title": "Was the agent kind?", "plan": "Mine: As typed."}
    assert shown in client_of(admin).post(reverse("judge:draft_plan"), form).text


def test_without_a_server_the_draft_comes_at_once_from_the_question(admin, client_of):
    form = {"title": "Did the agent offer a callback?", "guidance": "The agent names a time."}
    drafted = client_of(admin).post(reverse("judge:draft_plan"), form)
    plan = "The question: Did the agent offer a callback?\nGuidance 1: The agent names a time."
    assert f">{plan}</textarea>" in drafted.text
