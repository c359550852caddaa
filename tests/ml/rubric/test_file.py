import pytest

from ml.errors import UnreadableFile
from ml.rubric.file import read_published, read_rubric, write_rubric
from tests.ml.rubric.samples import FIXTURES, STARTER, STARTER_TEXT

SMALL = """\
key: small
title: Small
children:
  - key: opening
    title: Opening
    children:
      - key: greets
        title: Greets
        weight: 2
        rule: hello
tags:
  - key: hello
    title: Hello
    phrases: |
      hello

      good (morning|evening)
"""


def complaint(text):
    with pytest.raises(UnreadableFile) as caught:
        read_rubric(text)
    return caught.value.naming("r.yaml")


def test_a_rubric_survives_being_written_and_read():
    assert read_rubric(write_rubric(STARTER)) == STARTER


def test_a_file_saved_on_windows_reads_the_same():
    assert read_rubric("\ufeff" + STARTER_TEXT.replace("\n", "\r\n")) == STARTER


def test_no_break_spaces_are_spaces():
    assert read_rubric(SMALL.replace(" ", "\u00a0")) == read_rubric(SMALL)


def test_a_field_left_blank_takes_its_default():
    assert read_rubric(SMALL.replace("weight: 2", "weight:")).criterion("greets").weight == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("weight", "wieght", 'line 9 (opening > greets): There is no field "wieght" here.'),
        ("weight: 2", "weight: -1", 'line 9 (opening > greets): "weight": Input should be greater'),
        ("weight: 2", "weight: nan", 'line 9 (opening > greets): "weight"'),
        ("weight: 2", "title: Again", 'line 9: "title" is given twice.'),
        ("        title: Greets\n", "", 'line 7 (opening > greets): "title" is missing.'),
        ("key: greets", "key: opening", 'line 7 (opening > opening): The key "opening" is already'),
        ("rule: hello", "rule: helo", 'There is no tag "helo". Did you mean "hello"?'),
        ("rule: hello", "rule: hello and", "line 10 (opening > greets): The rule ends where"),
        ("rule: hello", "rule: hello hello", "at character 7, not hello."),
        ("rule: hello", "rule: good(hello)", 'has no "quality" to judge'),
        ("rule: hello", "rule: longest_hold < 9", 'needs a tag with the key "hold"'),
        ("rule: hello", "rule: duration", "Compare the metric"),
        ("rule: hello", "rule: " + "not " * 500 + "hello", "A rule nests at most 20 deep."),
        ("rule: hello", "guidance: Be nice", 'Give this criterion a "rule"'),
        ("weight: 2", "condition: {criterion: greets}", 'There is no earlier criterion "greets".'),
        ("evening)", "evening", 'line 17 (hello): A ")" is missing.'),
        ("good (morning|evening)", "[good] ...", "would match without any word being said."),
        ("good (morning|evening)", "{polite}", "{polite} is not among the terms"),
        ("phrases", "parent: hello\n    phrases", "A tag cannot lie within itself."),
        ("phrases", "head: greting\n    phrases", 'no head "greting". Did you mean "greeting"?'),
        ("phrases", "head: upset\n    phrases", "line 14 (hello): The reader finds “Is upset” in"),
        ("phrases", "head: unsolved\n    phrases", "in what either party says"),
        ("title: Small", "title: Small\ncritical_cap: 101", 'line 3: "critical_cap"'),
        ("phrases", "regexes: ['(?=a)']\n    phrases", "line 14 (hello): This is not a regex"),
        ("        weight", "\tweight", "line 9: This is not YAML"),
        ("title: Small", "title: &a Small\nlanguage: *a", "line 3: A rubric cannot use"),
        ("title: Small", "title: " + "[" * 5000, "line 2: The rubric nests too deep."),
    ],
    ids=lambda value: value[:25],
)
def test_an_error_names_its_place_and_cause(old, new, message):
    assert message in complaint(SMALL.replace(old, new))


@pytest.mark.parametrize("text", ["", "name,weight\nGreeting,10", "- a\n- b"])
def test_another_kind_of_file_is_refused(text):
    assert complaint(text).startswith("r.yaml is not a rubric")


def test_terms_that_multiply_are_refused_at_once():
    terms = "".join(
        f"  - key: t{n + 1}\n    phrases: ['{{t{n}}} {{t{n}}} {{t{n}}}']\n" for n in range(40)
    )
    text = SMALL + "terms:\n  - key: t0\n    phrases: [a b]\n" + terms
    assert "over 2,000 words" in complaint(text)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (f"    unless: [{'a,' * 240_000}]", "is too large for a rubric (over 50,000 values)"),
        ("    unless: |\n" + "      a\n" * 60_000, "A tag has at most 1,000 phrases."),
        ("    unless: |\n" + f"      {'a b ' * 100}\n" * 100, "too many words in all"),
        ("    unless: |\n" + "      a* b*\n" * 300, 'over 500 words with "*"'),
        ("    unless: |\n" + f"      {('(' + 'a|' * 99 + 'b)') * 4}\n" * 20, "side by side"),
        ("    regexes: |\n" + "      abcd\n" * 6000, "The regexes are too large together."),
    ],
    ids=["values", "phrases", "long phrases", "stars", "choices", "regexes"],
)
def test_what_would_take_long_to_read_is_refused_before_that(more, cause):
    assert cause in complaint(SMALL + more)


def test_a_rubric_that_was_published_before_a_limit_still_reads():
    assert len(read_published(SMALL + f"    unless: [{'a,' * 1500}]").tags[0].unless) == 1500


@pytest.mark.parametrize(
    "text", [SMALL, SMALL.replace("title: Small", "title:\tSmall"), "%YAML 1.3\n---\n" + SMALL]
)
def test_a_published_rubric_reads_whichever_loader_accepted_it(text):
    assert read_published(text) == read_rubric(SMALL)


def test_the_manuals_example_is_a_rubric():
    manual = (FIXTURES.parent / "docs" / "rubrics.md").read_text(encoding="utf-8")
    example = manual.split("```yaml\n")[1].split("```")[0]
    assert [criterion.key for criterion in read_rubric(example).criteria] == ["discloses", "pace"]


def test_a_language_is_a_code_in_any_case():
    assert read_rubric(STARTER_TEXT.replace("language: en", "language: EN")) == STARTER
    with pytest.raises(UnreadableFile, match="as a code") as refusal:
        read_rubric(STARTER_TEXT.replace("language: en", "language: German"))
    assert refusal.value.location == "line 4"
