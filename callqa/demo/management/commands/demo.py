import secrets
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from callqa.accounts.models import User
from callqa.demo.cast import LOGINS, set_password
from callqa.demo.seeding import seed_everything
from callqa.operations.serving import DEFAULT_PORT, listen, serve

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Serve sample calls from a data folder of their own."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        listen(HOST, port).close()  # Better to hear of a taken port before the wait than after.
        call_command("migrate", verbosity=0)
        if not User.objects.exists():
            settings.DEMO_MARKER.touch()
            self.stdout.write("Composing and scoring the sample calls…")
            seed_everything()
        if not settings.DEMO_MARKER.exists():
            raise CommandError(f"{settings.HOME} holds real data, so the demo will not use it.")
        password = self._password()
        serve(HOST, port, on_ready=lambda _: self._print_logins(password))

    def _password(self) -> str:
        """The demo's password, made once per demo folder so that restarting signs nobody out."""
        if not (password := settings.DEMO_MARKER.read_text()):
            password = secrets.token_hex(5)
            set_password(password)
            settings.DEMO_MARKER.write_text(password)
        return str(password)

    def _print_logins(self, password: str) -> None:
        self.stdout.write("Sign in as any of these; start with the supervisor:")
        for login in LOGINS:
            self.stdout.write(f"  {login:<12}password: {password}")
        self.stdout.write("The past month's readings and reviews are simulated. While you look")
        self.stdout.write(
            "around, the models are downloaded, and transcribe and read today's calls."
        )
        self.stdout.flush()
