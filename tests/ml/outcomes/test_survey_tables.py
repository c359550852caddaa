from datetime import UTC, datetime

import pytest

from ml.errors import UnreadableFile
from ml.outcomes.surveys import read_surveys


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "surveys.csv").write_text(text)
        return read_surveys(tmp_path / "surveys.csv")

    return read_text


def column(heading, cells):
    rows = (f'c{at},"{cell}"\n' for at, cell in enumerate(cells.split("|")))
    return f'Call id,"{heading}"\n{"".join(rows)}'


def scores(read):
    return [round(response.answer.score) for response in read.records]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("CSAT", "5|4|1|3.0", [100, 75, 0, 50]),
        ("csat_score", "10|8|0|4", [100, 80, 0, 40]),
        ("CSAT", "100|80|0|20", [100, 80, 0, 20]),
        ("CSAT", "80%|5 %", [80, 5]),
        ("CSAT %", "0,85|1", [85, 100]),
        ("CSAT (1-7)", "4|7", [50, 100]),
        ("CSAT (0/1)", "0|1", [0, 100]),
        ("CSAT out of 5", "2|3", [25, 50]),
        ("Q1_CSAT_1_to_10", "10|1", [100, 0]),
        ("Q1 - On a scale of 0 to 10, how satisfied were you?", "5|3", [50, 30]),
        ("How satisfied were you? (1 = very satisfied, 5 = very dissatisfied)", "1|4", [100, 25]),
        ("Satisfaction, 1-5, where 1 is best", "1|5", [100, 0]),
        ("CSAT", "4/5|7 out of 10|★★★★☆|⭐️⭐️|3 stars", [75, 70, 75, 25, 50]),
        (
            "CSAT",
            "Very satisfied|somewhat dissatisfied|Neither satisfied nor dissatisfied",
            [100, 25, 50],
        ),
        ("CSAT", "5 - Very satisfied|4|2|Very dissatisfied (1)", [100, 75, 25, 0]),
        ("CSAT", "1 - Very satisfied|2|5 - Very dissatisfied", [100, 75, 0]),
        ("Satisfaction Score", "Good|Offered|bad_with_comment|Unoffered|👍", [75, 25, 75]),
        ("CSAT", "5||n/a|-|No response|2", [100, 25]),
        ("NPS", "10|0|7", [10, 0, 7]),
        ("How likely are you to recommend us?", "9|10 - Extremely likely|3/10", [9, 10, 3]),
        ("NPS", "Promoter|passive|6 - Detractor", [10, 8, 6]),
        ("Survey rating", "5|2", [100, 25]),
    ],
)
def test_answers_are_read_on_the_scale_that_they_were_given_on(read, heading, cells, expected):
    found = read(column(heading, cells))
    assert (scores(found), found.problems) == (expected, ())


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("CSAT", "1|2|4", "does not show the scale"),
        ("CSAT", "7|5|2", "does not show the scale"),
        ("CSAT", "0|3|5", "does not show the scale"),
        ("CSAT", "0|1|1", "does not show the scale"),
        ("CSAT", "5|4|3|5|4|10", "does not show the scale"),
        ("CSAT", "20|12|18", "does not show the scale"),
        ("NPS", "100|0|-100", "answers from 0 to 10"),
        ("NPS", "5|4|5|3|1|5|5|4|2|5", "answers from 0 to 10"),
        ("NPS (1-5)", "5|4", "answers from 0 to 10"),
        ("Survey score", "10|7", 'Name it "CSAT" or "NPS"'),
        ("Survey score", "9/10", 'Name it "CSAT" or "NPS"'),
        ("CSAT", "|n/a", "holds no answers"),
        ("Comment", "Lovely", 'no column named "CSAT" or "NPS"'),
    ],
)
def test_an_unclear_table_is_refused_with_what_to_do(read, heading, cells, message):
    with pytest.raises(UnreadableFile, match=message):
        read(column(heading, cells))


def test_a_scale_that_was_only_inferred_is_said(read):
    assert "from 1, the worst, to 5" in read(column("CSAT", "5|2")).doubts[0]
    assert not read(column("CSAT (1-5)", "5|2")).doubts


def test_a_code_or_a_comment_spoils_only_its_row_and_is_not_repeated(read):
    found = read(column("CSAT", "5|99|2|Ask for Zebedee|99|99"))
    assert scores(found) == [100, 25]
    assert [problem.location for problem in found.problems] == ["row 3", "row 5", "row 6", "row 7"]
    assert "Zebedee" not in str(found.problems)


def test_both_questions_are_found_among_a_survey_tools_columns(read):
    found = read(
        "Response ID,Contact ID,Survey date,How satisfied were you with the wait?,"
        "Overall how satisfied were you?,Q3_NPS_GROUP,Q3_NPS,CSAT comment\n"
        "R_1,a-1,2026-03-25 10:00,1,5,Promoter,9,Fine\n"
        "R_2,a-2,soon,1,2,,,\n"
    )
    assert [(r.call_id, r.answer.text, r.answered_at) for r in found.records] == [
        ("a-1", "5 of 5", datetime(2026, 3, 25, 10, tzinfo=UTC)),
        ("a-1", "9 of 10", datetime(2026, 3, 25, 10, tzinfo=UTC)),
        ("a-2", "2 of 5", None),
    ]


def test_two_questions_of_a_kind_are_not_chosen_between(read):
    with pytest.raises(UnreadableFile, match='Rename the one to import "CSAT"'):
        read("Call id,Satisfied with the agent?,Satisfied with the wait?\na,5,1\n")


def test_a_table_may_have_a_row_for_each_question(read):
    found = read(
        "Call id,Metric,Score,Out of\na,CSAT,3,4\na,NPS,4,10\na,Effort,1,7\nb,csat,2,1-5\n"
    )
    assert [(r.answer.kind, r.answer.text) for r in found.records] == [
        ("csat", "3 of 4"),
        ("nps", "4 of 10"),
        ("csat", "2 of 5"),
    ]
