"""The reader's part in assessing calls: what it has said, and what it must still be asked."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from callqa.calls.models import Call, Utterance
from callqa.judge.backends import current_judge
from callqa.judge.backlog import add_calls
from callqa.judge.models import Opinion, QuestionCheck, StoredReading
from callqa.judge.trust import trusted_questions
from callqa.reviews.models import Prefill, Review
from ml.assessment import NOT_APPLICABLE
from ml.judge.judgement import Finding, Judgement, asked_in
from ml.reader.reading import Reading
from ml.rubric.form import Rubric


class StoredJudgements:
    """Read in a few queries, however many calls there are."""

    def __init__(self, calls: Sequence[Call]) -> None:
        backend = current_judge()
        self._calls, self._judge, self._trusted = calls, backend.name, trusted_questions(backend)
        self._opinions: dict[int, list[Opinion]] = defaultdict(list)
        for opinion in Opinion.objects.filter(call__in=calls):
            self._opinions[opinion.call_id].append(opinion)

    @cached_property
    def _readings(self) -> dict[int, StoredReading]:
        return StoredReading.objects.in_bulk([call.pk for call in self._calls])

    def reading_of(self, call: Call, rows: Sequence[Utterance]) -> Reading | None:
        stored = self._readings.get(call.pk)
        reading = stored.value if stored else None
        # The transcript may have been replaced, and read, since these rows were fetched.
        return reading if reading and reading.turns.max(initial=-1) < len(rows) else None

    def of(self, call: Call, rows: Sequence[Utterance], rubric: Rubric) -> dict[str, Judgement]:
        """By criterion key, as `assess` takes them."""
        index, said = {row.pk: at for at, row in enumerate(rows)}, self._said(call)
        return {
            criterion.key: Judgement(
                opinion.value,
                opinion.confidence,
                tuple(
                    Finding(met, tuple(index[pk] for pk in ids if pk in index))
                    for met, ids in opinion.findings
                ),
                opinion.synthesis,
                is_trusted=digest in self._trusted,
            )
            for digest, criterion in asked_in(rubric).items()
            if (opinion := said.get(digest))
        }

    def follow(self, prefills: Sequence[Prefill], urgent: Collection[int] = ()) -> None:
        """Drop what no longer fits these new forms, and ask for what they lack.

        The `urgent` calls go to the front, unless they have been read.
        """
        reviews = Review.objects.submitted().filter(call__in=[p.call_id for p in prefills])
        reviewed = set(reviews.values_list("call", flat=True))
        settled = StoredReading.objects.settled_for(self._judge).filter(call__in=self._calls)
        read = settled.values_list("call", flat=True)
        unread = {call.pk for call in self._calls} - set(read)
        # A question that is being checked may be in no published rubric yet.
        checked = set(QuestionCheck.objects.values_list("question", flat=True))
        outdated, lacking = [], []
        for prefill in prefills:
            call, questions = prefill.call, asked_in(prefill.version.rubric)
            for opinion in self._opinions[call.pk]:
                is_asked = opinion.question in questions or opinion.question in checked
                # A synthesis may name what has since been masked, so it goes with its revision.
                if opinion.revision < call.revision or not (is_asked or call.pk in reviewed):
                    outdated.append(opinion.pk)
            missing = [questions[digest].key for digest in questions.keys() - self._said(call)]
            applies = any(prefill.answers[key]["value"] != NOT_APPLICABLE for key in missing)
            is_open = not (prefill.unscorable or call.not_scorable or call.pk in reviewed)
            # Even a call that is not scored is read, for its alerts.
            if call.pk in unread or (applies and is_open):
                lacking.append(prefill)
        Opinion.objects.filter(pk__in=outdated).delete()
        add_calls(lacking, unread.intersection(urgent))

    def _said(self, call: Call) -> dict[str, Opinion]:
        return {
            opinion.question: opinion
            for opinion in self._opinions[call.pk]
            if (opinion.judge, opinion.revision) == (self._judge, call.revision)
        }
