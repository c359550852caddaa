"""What a rubric may validly say, but would mislead the people who use it."""

import re

from callqa.web.templatetags.display import percent
from ml.assessment import Method
from ml.rubric.arithmetic import Score, score
from ml.rubric.checks import Flaw
from ml.rubric.form import Option, Rubric

_BUILT_IN = re.compile(r"(?i)\W*(n\W*a|not applicable|unsure)\W*")


def looks_built_in(option: Option) -> bool:
    return bool(_BUILT_IN.fullmatch(option.title))


def check_answer_names(rubric: Rubric, earlier: Rubric) -> None:
    """Refuse a new answer that is named like N/A or unsure, which never cost points.

    It is no check of a rubric's file, since published versions may have such answers.
    """
    known = {(c.key, option.title) for c in earlier.criteria for option in c.options}
    for criterion in rubric.criteria:
        for option in criterion.options:
            if looks_built_in(option) and (criterion.key, option.title) not in known:
                raise Flaw(
                    (),
                    f"“{criterion.title}” cannot have an answer named “{option.title}”. Every"
                    " criterion already has N/A and unsure, which cost no points.",
                )


def score_warning(rubric: Rubric) -> str:
    """Why calls would get no automatic score under this rubric. Empty if they would get one."""

    def score_by(*methods: Method) -> Score:
        answered = (
            c
            for c in rubric.criteria
            if c.method in methods or (c.method == Method.JUDGE and c.rule)
        )
        return score(rubric, {criterion.key: criterion.best.key for criterion in answered})

    by_rules = score_by(Method.RULE, Method.TAABLM)
    if by_rules.automatic is not None:
        return ""
    can_follow = score_by(Method.RULE, Method.TAABLM, Method.JUDGE).automatic is not None
    until = " until the judge's answers count" if can_follow else ""
    return (
        f"Calls will have no automatic score{until}."
        f" Rules answer {percent(by_rules.coverage)} of this form, and a score needs half."
    )
