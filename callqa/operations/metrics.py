"""The installation's figures as Prometheus reads them."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from callqa.jobs.registry import kinds
from callqa.operations import failures, status
from callqa.operations.capacity import capacities
from callqa.operations.readiness import readiness


class Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _gauge("ready", "1 if the check passes.", "check", readiness())

        lanes = status.backlogs()
        for name, figure, meaning in [
            ("workers", "workers", "Workers that are alive."),
            ("jobs_running", "running", "Jobs that workers hold."),
            ("jobs_waiting", "waiting", "Jobs that are due; for reading, calls."),
            ("backlog_age_seconds", "age", "How long the oldest waiting job has been due."),
        ]:
            yield _gauge(name, meaning, "lane", {b.lane.value: getattr(b, figure) for b in lanes})

        able = {each.backlog.lane.value: each for each in capacities(lanes)}
        well = {lane: not each.problem for lane, each in able.items()}
        yield _gauge("keeping_up", "1 if the System page finds nothing amiss.", "lane", well)
        loads = {lane: each.load for lane, each in able.items() if each.load is not None}
        yield _gauge("load", "The last day's calls over what a day allows.", "lane", loads)

        recent = status.throughput()
        # A kind with nothing to do reads 0, where a missing series would look like a lost scrape.
        for figure in ("done", "failed"):
            counts = dict.fromkeys(kinds(), 0) | {row.name: getattr(row, figure) for row in recent}
            yield _gauge(f"jobs_{figure}_last_hour", f"Jobs {figure} in an hour.", "kind", counts)

        waiting = {"call": failures.failed_calls().count(), "job": failures.failed_jobs().count()}
        yield _gauge("failures", "Failures that wait for a retry.", "of", waiting)

        disks = status.disks()
        yield _gauge("disk_free_bytes", "Room left.", "disk", {d.name: d.free for d in disks})
        yield _gauge("disk_size_bytes", "Room in all.", "disk", {d.name: d.size for d in disks})


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"callqa_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], float(value))
    return gauge
