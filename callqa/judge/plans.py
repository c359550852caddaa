"""Drafting a question's plan for the rubric editor."""

from callqa.judge.backends import teacher
from ml.judge.plans import outlined_plan, written_plan


def draft_plan(question: str, guidance: str) -> str:
    """The plan as the editor's text, a point a line. Raises `ReaderUnavailable`."""
    if server := teacher():
        # Here and now, because in a lane a server that hangs would hold up other people's work.
        plan = written_plan(server.chat(is_awaited=True), question, guidance)
    else:
        plan = outlined_plan(question, guidance)
    lines = (f"{point.title.replace(':', '')}: {point.description}" for point in plan)
    return "\n".join(" ".join(line.split()) for line in lines)
