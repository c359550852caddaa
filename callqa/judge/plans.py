"""Drafting a question's plan for the rubric editor."""

from collections.abc import Iterable

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.judge.backends import teacher
from ml.judge.plans import written_plan
from ml.rubric.form import PlanPoint


def draft_plan(question: str, guidance: str) -> str | Job:
    """The plan as text, or the job whose message it will be. Raises `ReaderUnavailable`."""
    if server := teacher():
        # Here and now, because in a lane a server that hangs would hold up other people's work.
        return as_text(written_plan(server.chat(retries=0), question, guidance))
    return enqueue("judge.draft_plan", priority=2, question=question, guidance=guidance)


def as_text(plan: Iterable[PlanPoint]) -> str:
    lines = (f"{point.title.replace(':', '')}: {point.description}" for point in plan)
    return "\n".join(" ".join(line.split()) for line in lines)
