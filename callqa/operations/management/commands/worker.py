from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from callqa.jobs.models import Lane
from callqa.operations.readiness import is_migrated
from callqa.operations.sharing import check_sharing
from callqa.operations.workers import lanes_meant_by, work


class Command(BaseCommand):
    help = "Run the background work without the web app."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--lane",
            dest="lanes",
            nargs="+",
            action="extend",
            choices=Lane.values,
            help="the kinds of work to take, one process for each one named; quick brings"
            " importing with it, and slow brings reading and sending (default: all)",
        )

    def handle(self, *args: str, **options: Any) -> None:
        # Workers never migrate: several starting together would collide.
        if not is_migrated():
            raise CommandError(
                "The database is not up to date. Run `callqa serve` or `callqa migrate` first."
            )
        check_sharing()
        lanes = lanes_meant_by([Lane(lane) for lane in options["lanes"] or Lane])
        self.stdout.write(f"Working on {', '.join(lanes)} jobs (Ctrl-C stops it)")
        self.stdout.flush()
        work(lanes)
