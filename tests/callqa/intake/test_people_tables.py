import pytest

from callqa.accounts.models import User
from callqa.calls.models import Call
from tests.factories import GOOD_CALL, person, work


def causes(file):
    return [problem.partition(", ")[2] for problem in file.problems]


def test_people_get_what_the_file_says_and_no_more(take, admin, agent, supervisor, team):
    waiting = take("a.txt", GOOD_CALL, agent_label="305").call
    table = (
        "Name,E-mail,Team,Roles,Extension,Supervises\n"
        "Mei Lin,Mei@example.com,Sales,,305,\n"
        "Sam Okafor,,,,,\n"
        "Ravi Menon,,,supervisor,,billing\n"
        "Ada Quinn,,,agent,,\n"
        "Tom Walsh,,York,,201,\n"
        "Eve Stone,,York,wizard,,\n"
    )
    file = take("people.csv", table, by=admin)
    work()
    assert causes(file) == [
        "row 5: Ada Quinn is the only admin who can sign in. Add admin to their roles.",
        'row 6: Dana Reyes already has the id "201".',
        'row 7: "wizard" is not a role. Use supervisor, agent, admin, annotator.',
    ]
    assert {user.name: (user.roles, list(user.visible_teams())) for user in User.objects.all()} == {
        "Ada Quinn": (["admin"], []),
        "Dana Reyes": (["agent"], []),
        "Mei Lin": (["agent"], []),
        "Ravi Menon": (["supervisor"], [team]),
        "Sam Okafor": (["supervisor"], [team]),
    }
    assert Call.objects.get(pk=waiting.pk).queue_entry.team.name == "Sales"
    assert take("people.csv", table, by=admin).outcome == "duplicate"


@pytest.mark.parametrize("role", ["supervisor", "annotator"])
def test_a_file_in_a_source_lets_no_stranger_hear_others_calls(role, collect):
    collect({"people.csv": f"name,email,roles\nEve,eve@example.com,{role}\n"})
    assert not User.objects.filter(name="Eve").exists()


def test_a_file_in_a_source_makes_nobody_an_admin(collect, agent):
    collect({"people.csv": "Name,Role\nDana Reyes,admin\n"})
    assert User.objects.get().roles == ["agent"]


def test_a_file_in_a_source_changes_nobodys_address(collect, agent):
    collect({"people.csv": "Name,E-mail,Extension\nDana Reyes,eve@example.com,201\n"})
    assert User.objects.get().username == "dana.reyes"


def test_a_repeated_address_leaves_the_earlier_rows_person(take):
    rows = "Ann Lee,desk@example.com,301\nBo Chen,Desk@example.com,302\n"
    file = take("people.csv", f"Name,E-mail,Extension\n{rows}")
    assert causes(file)[0].startswith("row 3: Ann Lee signs in with this e-mail address")
    assert list(User.objects.values_list("name", "phone_id")) == [("Ann Lee", "301")]


def test_a_second_row_for_one_person_is_left_out(take):
    file = take("people.csv", "Name,Team\nAnn Lee,Sales\nAnn Lee,York\n")
    assert causes(file)[0].startswith("row 3: Row 2 is already about Ann Lee.")


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        ("Bo Chen,desk@example.com,\nAnn Lee,desk@example.com,\n", "Ann Lee"),
        ("Bo Chen,desk@example.com,302\n", "Ann Lee"),
        ("Ann Cole,desk@example.com,301\n", "Ann Cole"),
    ],
)
def test_someone_elses_row_does_not_overwrite_an_addresss_holder(rows, name, take):
    take("people.csv", "Name,E-mail,Extension\nAnn Lee,desk@example.com,301\n")
    take("people.csv", f"Name,E-mail,Extension\n{rows}")
    assert list(User.objects.values_list("name", "phone_id")) == [(name, "301")]


def test_people_swap_ids_and_swap_back(take, agent, teammate):
    calls = []
    for turn, ids in enumerate([("201", "202"), ("202", "201"), ("201", "202")]):
        rows = f"{agent},{agent.username},{ids[0]}\n{teammate},{teammate.username},{ids[1]}\n"
        assert take("people.csv", f"Name,Username,Extension\n{rows}").problems == []
        calls += [take("a.txt", f"{GOOD_CALL} {turn} {n}", agent_label=n).call for n in ids]
    work()
    assert [Call.objects.get(pk=call.pk).agent for call in calls] == [agent, teammate] * 3


def test_a_swap_with_a_bad_row_changes_nobody(take, agent, teammate):
    rows = f"{agent},{agent.username},202,\n{teammate},{teammate.username},201,{'x' * 300}\n"
    file = take("people.csv", f"Name,Username,Extension,Team\n{rows}")
    assert (file.reason, len(file.problems)) == ("0 people; 2 left out.", 2)
    assert User.objects.get(pk=agent.pk).phone_id == "201"


def test_a_supervisor_supervises_their_own_team_unless_told_otherwise(take, supervisor, team):
    rows = "Ann Lee,Sales,Supervisor\nSam Okafor,Sales,Supervisor\nBo Chen,,Supervisor\n"
    file = take("people.csv", f"Name,Team,Role\n{rows}")
    teams = {user.name: user.visible_teams().get().name for user in User.objects.all()}
    assert teams == {"Ann Lee": "Sales", "Sam Okafor": "Billing"}
    assert causes(file) == [
        "row 4: A supervisor needs a Team, or Supervises with some teams or all."
    ]


@pytest.mark.parametrize(
    ("columns", "cells", "sign_in_name", "phone_id"),
    [
        ("Username", "ALee", "alee", ""),
        ("Username,Extension", "alee,301", "alee", "301"),
        ("User name,E-mail", "alee,ann@example.com", "ann@example.com", ""),
    ],
)
def test_a_user_name_is_kept_and_finds_calls(columns, cells, sign_in_name, phone_id, take):
    take("people.csv", f"Name,{columns}\nAnn Lee,{cells}\n")
    ann = User.objects.get()
    assert (ann.username, ann.phone_id) == (sign_in_name, phone_id)
    assert take("a.txt", GOOD_CALL, agent_label="ALee").call.agent == ann


@pytest.mark.parametrize("earlier", ["dana.reyes", "dana@old.example"])
def test_a_changed_address_becomes_the_sign_in_name(earlier, take, agent):
    User.objects.update(username=earlier)
    file = take("people.csv", "Name,E-mail,Extension\nDana Reyes,dana@new.example,201\n")
    assert (file.reason, User.objects.get().username) == ("1 person.", "dana@new.example")
    assert file.doubts == [f"Dana Reyes now signs in as dana@new.example, not {earlier}."]


def test_a_namesake_is_neither_overwritten_nor_guessed_at(take):
    table = "Name,E-mail,Extension\nAnn Lee,ann@example.com,301\nAnn Lee,lee@example.com,\n"
    assert take("people.csv", table).reason == "2 people."
    file = take("people.csv", "Name,E-mail\nAnn Lee,third@example.com\n")
    assert "does not show whether it is the same person" in file.problems[0]
    assert User.objects.count() == 2


def test_an_id_can_change_hands_within_a_table_and_a_leaver_can_be_listed(take, agent):
    person("Old Hand", "agent", phone_id="201", is_active=False)
    rows = "Ann Lee,,201\nOld Hand,,201\nDana Reyes,dana.reyes,205\n"
    file = take("people.csv", f"Name,Username,Extension\n{rows}")
    assert file.problems == []
    assert dict(User.objects.values_list("name", "phone_id")) == {
        "Ann Lee": "201",
        "Dana Reyes": "205",
        "Old Hand": "201",
    }
