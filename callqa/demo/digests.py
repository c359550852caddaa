"""Last week's digest in the visitor's inbox, and a saved filter that notifies."""

from callqa.demo.cast import Cast
from callqa.digests.sending import last_full_week, send_digest
from callqa.digests.watching import set_watch


def seed(cast: Cast) -> None:
    send_digest(cast.supervisor, last_full_week())
    saved = cast.supervisor.saved_filters.get(name="Asked for a manager")
    set_watch(saved, cast.supervisor, is_wanted=True)
