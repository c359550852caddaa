"""The state of the models, as the Models page shows it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from callqa.jobs.models import Job, State
from callqa.jobs.queue import job_key
from callqa.jobs.titles import title_of
from callqa.rubrics.scopes import all_rubrics
from callqa.trained.loading import load_ranker
from callqa.trained.models import ModelKind, ModelVersion, Unreliable, current
from ml.ranking.wording import feature_list

VERSIONS_SHOWN = 6
FEATURES_SHOWN = 12
STARTER_JOB = "trained.install_starter"
JOBS_SHOWN = (STARTER_JOB, "learning.train", "learning.tune_speech", "scoring.reassess")


@dataclass(frozen=True)
class Shelf:
    """One kind's versions, the newest first."""

    kind: ModelKind
    in_use: ModelVersion | None
    versions: list[ModelVersion]
    left_out: int


def shelves(*, in_full: bool) -> list[Shelf]:
    found = []
    for kind in ModelKind:
        versions = ModelVersion.objects.filter(kind=kind)
        in_use = current(kind)
        newest = versions if in_full else versions[:VERSIONS_SHOWN]
        # However old, the one in use and the starter are there to go back to.
        chosen = filter(None, {*newest, *versions.filter(is_starter=True), in_use})
        shown = sorted(chosen, key=lambda version: -version.number)
        found.append(Shelf(kind, in_use, shown, versions.count() - len(shown)))
    return found


def work_under_way() -> list[tuple[str, Job]]:
    every = Job.objects.unfinished().filter(name__in=JOBS_SHOWN).order_by("-pk")
    # Of a chain's links the earliest is shown, which has the progress.
    jobs = list({job.name: job for job in every}.values())[::-1]
    if current(ModelKind.SENTENCES):
        jobs = [job for job in jobs if job.name != STARTER_JOB]
    elif not any(job.name == STARTER_JOB for job in jobs):
        tries = Job.objects.filter(key=job_key(STARTER_JOB, {}), state=State.FAILED)
        jobs += tries.finished_within(timedelta(days=1)).order_by("-pk")[:1]
    return [(title_of(job.name), job) for job in jobs]


def ranker_features() -> list[tuple[str, float, float]]:
    """The current ranker's features, the strongest first.

    Each has its name, its effect on the log-odds, and its size relative to the strongest.
    """
    version = current(ModelKind.RANKER)
    if version is None:
        return []
    features = feature_list(load_ranker(version.folder), all_rubrics())
    # The range of a probability means nothing to a reader.
    return [
        (name.partition(", from ")[0], effect, abs(effect / features[0][1]))
        for name, effect in features
        if effect
    ]


def ranker_predates_reader() -> bool:
    version = current(ModelKind.RANKER)
    return version is not None and load_ranker(version.folder).trust is None


def silenced_criteria() -> list[tuple[str, datetime]]:
    since = {(each.criterion, each.method): each.since for each in Unreliable.objects.all()}
    criteria = all_rubrics().criteria
    return [(c.title, since[c.key, c.method]) for c in criteria if (c.key, c.method) in since]
