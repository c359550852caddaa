"""What a person and their answers must satisfy, in a review, a dispute or a calibration round."""

from collections.abc import Mapping

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.refusal import Refusal
from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.rubric.arithmetic import Score
from ml.rubric.form import Criterion, Rubric

MOST_NAMED = 4


def criterion_of(rubric: Rubric, key: str) -> Criterion:
    try:
        return rubric.criterion(key)
    except KeyError:
        raise Refusal("The rubric has changed. This is the new form.") from None


def check_answer(rubric: Rubric, key: str, value: str) -> None:
    criterion = criterion_of(rubric, key)
    if value != NOT_APPLICABLE and not criterion.option(value):
        raise Refusal(f'That is not one of the answers to "{criterion.title}".')


def require_complete(rubric: Rubric, result: Score) -> None:
    if result.undecided:
        named, rest = result.undecided[:MOST_NAMED], result.undecided[MOST_NAMED:]
        titles = ", ".join(f'"{rubric.criterion(key).title}"' for key in named)
        raise Refusal(f"Still to answer: {titles}{f' and {len(rest)} more' if rest else ''}.")


def require_impartial(call: Call, person: User) -> None:
    if call.disputes.against(person).exists():
        raise Refusal("Your own review of this call was disputed, so another supervisor decides.")


def require_as_shown(shown: Mapping[str, str] | None, values: Mapping[str, str]) -> None:
    # A new assessment, a dispute, a second tab or a save that failed can each make them differ.
    if shown not in (None, {key: value for key, value in values.items() if value != UNSURE}):
        raise Refusal("The saved answers differ from those on your page. Check them, then submit.")
