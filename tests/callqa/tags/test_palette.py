from django.http import QueryDict

from callqa.rubrics.versions import current_version
from callqa.tags.forms import posted_label
from callqa.tags.palette import palette_for
from ml.patterns.tags import Tag


def letters(tags, speaker="agent"):
    groups = palette_for(tags, speaker).values()
    return {choice.tag.key: choice.letter for group in groups for choice in group}


def test_each_of_a_speakers_tags_has_its_own_telling_letter(db):
    tags = current_version().rubric.tags
    agent, customer = letters(tags), letters(tags, "customer")

    assert len(set(agent.values())) == len(agent)
    assert (agent["empathy"], agent["asks_identity"], customer["trouble"]) == ("e", "i", "t")
    assert agent.keys().isdisjoint({"trouble", "opening"})


def test_tags_beyond_the_alphabet_get_capitals_and_then_no_key():
    given = list(letters([Tag(key=f"t{n}", title="Тег") for n in range(53)]).values())

    assert (given[0], given[26], given[52]) == ("a", "A", "")


def test_choosing_a_tag_chooses_the_one_above_it():
    offered = [
        Tag(key="greets", title="Greets", phrases=("hello",)),
        Tag(key="by_name", title="By name", parent="greets"),
        Tag(key="added_since", title="Added since the page was drawn"),
    ]

    label = posted_label(QueryDict("known=greets&known=by_name&tag-by_name=good"), offered)

    assert label == ({"greets": None, "by_name": None}, ["greets", "by_name"])
