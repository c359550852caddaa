"""The admin's work: an alert, a survey rubric with calls of its own, and an open draft."""

from datetime import timedelta

from django.utils import timezone

from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call
from callqa.demo.cast import TEAMS, Cast
from callqa.rubrics import drafts
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import scope_state, set_scope
from callqa.rubrics.versions import current_version, shipped_rubrics
from callqa.scoring.assessment import assess_calls
from ml.assessment import Method
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.patterns.tags import Tag, TagKind
from ml.rubric.editing import fingerprint, with_part
from ml.rubric.form import Criterion, PlanPoint, Rubric

PUBLICITY_ALERT = Tag(
    key="threatens_publicity",
    title="Threatens to go public",
    description="The customer says that they will tell the press or post on social media.",
    speaker="customer",
    kind=TagKind.NEUTRAL,
    alert=True,
    phrases=(
        "(go|going) to the (papers|press|newspapers)",
        "(put|putting|post|posting) (this|it) (on|all over) (social media|facebook|instagram)",
    ),
)
# It is in the survey rubric because the reader is asked it about every call that its rubric scores.
FOLLOW_UP_QUESTION = Criterion(
    key="offers_follow_up",
    title="Did the agent offer to follow up on the customer's problem?",
    failure="no follow-up offered",
    guidance="When the customer reports a problem, the agent offers to have it looked into.",
    method=Method.JUDGE,
    na_when="not asks_improvement",
    plan=(
        PlanPoint(title="Offers", description="The agent offered to have the problem looked into."),
    ),
)
SECONDS_PER_WORD = 0.38
# Each is the agent's line and the customer's reply.
EXCHANGES = {
    "hello": ("Good afternoon, this is {name} calling from Northwind.", "Oh, hello."),
    "purpose": ("It's a short survey about your recent order.", "Right."),
    "notice": ("Just so you know, this call is being recorded.", "That's fine."),
    "consent": ("Do you have two minutes?", "Yes, I do."),
    "refused": ("Do you have two minutes?", "Sorry, I'm not interested."),
    "satisfied": ("From one to ten, how satisfied were you with the delivery?", "About a seven."),
    "steers": ("Could you give us a ten? My bonus depends on it.", "No, it was a seven."),
    "recommend": ("How likely are you to recommend us to a friend?", "Fairly likely, an eight."),
    "improve": ("What could we do better?", "The driver came a day later than promised."),
    "noted": ("A day later than promised, I've noted that.", "Good."),
    "follows_up": ("Shall I ask the depot to look into that and ring you?", "Yes, please."),
    "thanks": ("Thank you for your time, goodbye.", "Goodbye."),
}
SURVEYS = (
    "hello purpose notice consent satisfied recommend improve noted follows_up thanks",
    "hello purpose consent satisfied recommend improve thanks",
    "hello purpose notice consent recommend satisfied improve noted thanks",
    "hello purpose notice consent satisfied steers recommend thanks",
    "hello purpose notice refused thanks",
    "hello notice purpose consent satisfied recommend improve follows_up thanks",
)


def seed_alert(cast: Cast) -> None:
    """Publish the support rubric with the admin's own alert. Do this before any call is scored."""
    series = current_version().series
    rubric = drafts.add_part(series, cast.admin, PUBLICITY_ALERT)
    drafts.publish_draft(series, cast.admin, fingerprint(rubric, whole=True))


def seed(cast: Cast) -> None:
    survey = next(rubric for rubric in shipped_rubrics() if rubric.key == "outbound_survey")
    series = drafts.start_rubric(survey.title, survey, cast.admin)
    drafts.add_part(series, cast.admin, FOLLOW_UP_QUESTION, parent="survey_questions")
    set_scope(series, scope_state(series), directions=[Call.Direction.OUTBOUND])
    drafts.publish_draft(series, cast.admin, fingerprint(series.working, whole=True))
    assess_calls([_survey_call(cast, number).pk for number in range(len(SURVEYS))])
    drafts.edit(Series.main(), cast.admin, _revised)


def _survey_call(cast: Cast, number: int) -> Call:
    agent = cast.agents[-1 - number % 3]
    assert agent.team
    call = Call.objects.create(
        fingerprint=f"demo-survey-{number}",
        file_name=f"synthetic-survey-{number + 1}.txt",
        external_id=f"synthetic-survey-{number + 1}",
        agent=agent,
        team=agent.team,
        site=TEAMS[agent.team.name][1],
        direction=Call.Direction.OUTBOUND,
        started_at=timezone.now() - timedelta(hours=5 + 7 * number),
    )
    utterances, clock = [], 1.0
    for step in SURVEYS[number].split():
        for speaker, line in zip((Speaker.AGENT, Speaker.CUSTOMER), EXCHANGES[step], strict=True):
            text = line.format(name=agent.name.split()[0])
            end = clock + SECONDS_PER_WORD * len(text.split())
            utterances.append(Utterance(speaker, text, clock, end))
            clock = end + 0.7
    store_dialogue(call, Dialogue(tuple(utterances), clock))
    return call


def _revised(rubric: Rubric) -> Rubric:
    stricter = {
        "rule": "longest_dead_air <= 5 and longest_hold <= 60",
        "guidance": "No unannounced silence over 5 seconds and no announced hold over a minute.",
    }
    tag = Tag(
        key="thanks_for_loyalty",
        title="Thanks them for their custom",
        phrases=("(thanks|thank you) for (choosing|being with|staying with)",),
        examples=(
            "Thank you for being a customer of ours.",
            "We really appreciate your loyalty.",
            "Thanks for staying with us all these years.",
            "We value your business.",
            "It's great to have you as a customer.",
        ),
    )
    criterion = Criterion(
        key="values_customer", title="Thanked them for their custom", rule=tag.key
    )
    rubric = with_part(rubric, rubric.criterion("no_dead_air").model_copy(update=stricter))
    return with_part(with_part(rubric, tag), criterion, parent="closure")
