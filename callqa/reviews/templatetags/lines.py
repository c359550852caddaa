from django import template

from callqa.calls.models import Utterance
from callqa.reviews.as_seen import line_version
from ml.dialogue import NOT_UNDERSTOOD, RECORDED, SECOND_AGENT, Speaker

register = template.Library()
register.filter("version", line_version)

OTHER_VOICES = {SECOND_AGENT: "Agent 2", RECORDED: "Recording"}


@register.filter
def who(line: Utterance) -> str:
    is_named = line.speaker == Speaker.OTHER and line.voice in OTHER_VOICES
    return OTHER_VOICES[line.voice] if is_named else line.speaker.capitalize()


@register.filter
def has_doubtful_words(line: Utterance) -> bool:
    return line.doubtful and line.text != NOT_UNDERSTOOD
