"""A rule as the builder's nested rows, and back."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from ml.rubric.rules import MAX_NUMBER, BadRule, Compare, Found, Join, Not, Order, Rule, parse_rule

Quality = Literal["", "good", "bad"]


class Row(BaseModel):
    """One line of the builder. Each kind uses only some of the fields."""

    kind: Literal["and", "or", "found", "phrase", "module", "order", "count", "metric", "field"]
    negated: bool = False
    rows: list["Row"] = []
    key: str = ""
    quality: Quality = ""
    relation: Literal["before", "after"] = "before"
    other: str = ""
    other_quality: Quality = ""
    operator: Literal["<", "<=", ">", ">=", "=", "!="] = "="
    value: float | str = ""


def rows_of(text: str) -> Row:
    """Parse a rule into the builder's rows.

    The outermost row is always a group. It is empty where there is no rule.
    """
    row = _row(parse_rule(text)) if text else Row(kind="and")
    return row if row.kind in ("and", "or") else Row(kind="and", rows=[row])


def rule_of(group: Row) -> str:
    """A rule's text from the builder's rows.

    Raises `BadRule`, saying what has yet to be filled in.
    """
    if not group.rows:
        return ""
    text = _text(group, is_inner=False)
    parse_rule(text)
    return text


def plain_number(value: float) -> str:
    """Format a number with every digit, no exponent and no ".0"."""
    return format(Decimal(repr(value)).normalize(), "f")


def _row(rule: Rule) -> Row:
    match rule:
        case Not(inner):
            row = _row(inner)
            return row.model_copy(update={"negated": not row.negated})
        case Join(word, rules):
            return Row(kind=word, rows=[_row(inner) for inner in rules])
        case Found(key, quality):
            return Row(kind="found", key=key, quality=quality or "")
        case Order(left, relation, right):
            other = {"other": right.key, "other_quality": right.quality or ""}
            update = {"kind": "order", "relation": relation, **other}
            return _row(left).model_copy(update=update)
        case Compare(source, key, operator, value):
            return Row.model_validate(
                {"kind": source, "key": key, "operator": operator, "value": value}
            )


def _text(row: Row, is_inner: bool = True) -> str:
    if row.kind in ("and", "or"):
        if not row.rows:
            raise BadRule("A group is empty. Add a condition to it, or remove it.")
        is_inner = is_inner or row.negated
        if len(row.rows) == 1:
            text = _text(row.rows[0], is_inner)
        else:
            text = f" {row.kind} ".join(map(_text, row.rows))
            text = f"({text})" if is_inner else text
    elif row.kind == "phrase":
        raise BadRule("Type the new phrase, and then press “Use it”.")
    elif row.kind in ("found", "module"):
        text = _found(row.key, row.quality)
    elif row.kind == "order":
        text = f"{_found(row.key, row.quality)} {row.relation} "
        text += _found(row.other, row.other_quality)
    else:
        text = _comparison(row)
    return f"not {text}" if row.negated else text


def _found(key: str, quality: Quality) -> str:
    if not key.isidentifier():
        raise BadRule("Choose from the list in each condition, or remove the condition.")
    return f"{quality}({key})" if quality else key


def _comparison(row: Row) -> str:
    if row.kind != "field":
        name = _found(row.key, "")
        subject = f"count({name})" if row.kind == "count" else name
        return f"{subject} {row.operator} {_number(row.value)}"
    if not row.key.strip():
        raise BadRule("Name the call record's field.")
    subject = f"field({_quoted(row.key.strip())})"
    if isinstance(row.value, str) and row.operator in ("=", "!="):
        return f"{subject} {row.operator} {_quoted(row.value.strip())}"
    return f"{subject} {row.operator} {_number(row.value)}"


def _number(value: float | str) -> str:
    try:
        number = float(value)
    except ValueError:
        number = float("nan")
    if not abs(number) < MAX_NUMBER:
        instead = f", not “{str(value)[:40]}”" if value else ""
        raise BadRule(f"Give a number to compare with, such as 8 or 2.5{instead}.")
    return plain_number(number)


def _quoted(text: str) -> str:
    if not set(text) & set('"“”'):
        return f'"{text}"'
    if "'" in text:
        raise BadRule(f"{text[:40]} has both kinds of quotation mark, which a rule cannot hold.")
    return f"'{text}'"
