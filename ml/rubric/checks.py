"""Whether the parts of a rubric fit together: every name exists, every rule and phrase reads."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

from ml.assessment import NOT_APPLICABLE, UNSURE, Method
from ml.patterns.heads import HEADS
from ml.patterns.matcher import matcher_for
from ml.patterns.phrases import BadPhrase
from ml.patterns.tags import Tag, lineage
from ml.rubric.budget import MAX_PHRASES, Budget
from ml.rubric.form import Criterion, Rubric, Section
from ml.rubric.metrics import HOLD_TAG, METRICS, NEED_HOLD_TAG
from ml.rubric.rules import KEYWORDS, BadRule, Compare, Found, Order, Rule, parse_rule, parts

# What a file has room for.
MAX_LEVELS = 25

# The way from the rubric down to one field, such as ("tags", 3, "phrases", 0).
Route = tuple[str | int, ...]


class Flaw(ValueError):
    def __init__(self, path: Route, sentence: str) -> None:
        super().__init__(sentence)
        self.path = path


def check_rubric(rubric: Rubric) -> None:
    """Raise the first `Flaw`. A rubric that passes can assess any call."""
    names = {*KEYWORDS, *METRICS}
    tags = [tag.key for tag in rubric.tags]
    budget = Budget()
    for n, term in enumerate(rubric.terms):
        is_new = term.key not in budget.terms
        _require(is_new, ("terms", n, "key"), f'"{term.key}" is used twice.')
        with _at(("terms", n, "phrases")):
            budget.add_term(term)
    parents = {tag.key: tag.parent for tag in rubric.tags}
    for n, tag in enumerate(rubric.tags):
        _claim(tag.key, names, ("tags", n, "key"))
        _check_tag(tag, parents, budget, ("tags", n))
    for n, module in enumerate(rubric.modules):
        _claim(module.key, names, ("modules", n, "key"))
        for step, key in enumerate(module.steps):
            _known(key, tags, "tag", ("modules", n, "steps", step))
    keys: set[str] = set()
    earlier: dict[str, Criterion] = {}
    for node, path in _walk(rubric.children, ()):
        _claim(node.key, keys, (*path, "key"))
        _require(len(path) <= 2 * MAX_LEVELS, path, f"Sections nest at most {MAX_LEVELS} deep.")
        if isinstance(node, Criterion):
            _check_criterion(node, rubric, earlier, path)
            earlier[node.key] = node
    # Last, since it takes the longest.
    with _at(("tags",)):
        matcher_for(rubric.tags, rubric.terms)


def _walk(
    nodes: Sequence[Section | Criterion], path: Route
) -> Iterator[tuple[Section | Criterion, Route]]:
    for n, node in enumerate(nodes):
        yield node, (*path, "children", n)
        if isinstance(node, Section):
            yield from _walk(node.children, (*path, "children", n))


def _check_tag(tag: Tag, parents: dict[str, str | None], budget: Budget, path: Route) -> None:
    if tag.parent:
        _known(tag.parent, parents, "tag", (*path, "parent"))
        above = lineage(tag.parent, parents)
        _require(tag.key not in above, (*path, "parent"), "A tag cannot lie within itself.")
        _require(
            len(above) < MAX_LEVELS, (*path, "parent"), f"Tags nest at most {MAX_LEVELS} deep."
        )
    if tag.head:
        _known(tag.head, HEADS, "head", (*path, "head"))
        head = HEADS[tag.head]
        speaker = "either party" if head.speaker == "either" else f"the {head.speaker}"
        mismatch = (
            f"The reader finds “{head.title}” in what {speaker} says."
            " Make that the tag's speaker, or choose another head."
        )
        _require(head.speaker == tag.speaker, (*path, "head"), mismatch)
    if tag.position:
        limited = tag.position.turns or tag.position.seconds
        _require(limited, (*path, "position"), "Give a number of turns, of seconds or both.")
    _require(
        len(tag.phrases) + len(tag.unless) <= MAX_PHRASES,
        (*path, "phrases"),
        f"A tag has at most {MAX_PHRASES:,} phrases. Split it into several.",
    )
    readers: dict[str, Callable[[str], object]] = {
        "phrases": budget.add_phrase,
        "unless": budget.add_phrase,
        "regexes": budget.add_regex,
    }
    for field, reader in readers.items():
        for n, text in enumerate(getattr(tag, field)):
            with _at((*path, field, n)):
                reader(text)


def _check_criterion(
    criterion: Criterion, rubric: Rubric, earlier: dict[str, Criterion], path: Route
) -> None:
    options = {NOT_APPLICABLE, UNSURE}
    rules: dict[Route, str] = {
        (*path, field): getattr(criterion, field) for field in ("rule", "na_when", "unsure_when")
    }
    for n, option in enumerate(criterion.options):
        _claim(option.key, options, (*path, "options", n, "key"))
        rules[*path, "options", n, "rule"] = option.rule
    spread = criterion.best.points > criterion.worst.points
    _require(spread, (*path, "options"), "One option must earn more points than another.")
    answerable = criterion.rule or criterion.method in (Method.PERSON, Method.JUDGE)
    _require(answerable, path, 'Give this criterion a "rule", or "method: person" or "judge".')
    if condition := criterion.condition:
        _known(condition.criterion, earlier, "earlier criterion", (*path, "condition"))
        offered = [option.key for option in earlier[condition.criterion].options]
        for key in condition.answers:
            _known(key, [*offered, NOT_APPLICABLE], "answer", (*path, "condition"))
    for field, text in rules.items():
        if text:
            with _at(field):
                _check_rule(parse_rule(text), rubric, field)


def _check_rule(rule: Rule, rubric: Rubric, path: Route) -> None:
    tags = {tag.key: tag for tag in rubric.tags}
    findable = {*tags, *(module.key for module in rubric.modules)}
    for part in parts(rule):
        match part:
            case Order(left, _, right):
                _known(left.key, tags, "tag", path)
                _known(right.key, tags, "tag", path)
            case Found(key, None):
                _require(key not in METRICS, path, f'Compare the metric, as in "{key} <= 10".')
                _known(key, findable, "tag", path)
            case Found(key):
                _known(key, tags, "tag", path)
                _require(tags[key].quality, path, f'The tag "{key}" has no "quality" to judge.')
            case Compare("count", key):
                _known(key, tags, "tag", path)
            case Compare("metric", key):
                _known(key, METRICS, "metric", path)
                _require(
                    key not in NEED_HOLD_TAG or HOLD_TAG in tags,
                    path,
                    f'"{key}" needs a tag with the key "{HOLD_TAG}", to tell holds from dead air.'
                    " The support rubric has one to borrow.",
                )


def _require(holds: object, path: Route, sentence: str) -> None:
    if not holds:
        raise Flaw(path, sentence)


def _claim(key: str, taken: set[str], path: Route) -> None:
    _require(key not in taken, path, f'The key "{key}" is already taken. Choose another.')
    taken.add(key)


def _known(key: str, keys: Collection[str], kind: str, path: Route) -> None:
    if key not in keys:
        hint = "".join(f' Did you mean "{near}"?' for near in get_close_matches(key, keys, n=1))
        raise Flaw(path, f'There is no {kind} "{key}".{hint}')


@contextmanager
def _at(path: Route) -> Iterator[None]:
    try:
        yield
    except (BadPhrase, BadRule) as error:
        raise Flaw(path, str(error)) from error
