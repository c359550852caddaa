"""A made-up phone system's folder: call records, unknown labels, a copy and a broken file."""

import os
import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from callqa.calls.models import Source
from callqa.demo.calls import CONTENT
from callqa.demo.cast import Cast
from callqa.demo.dialogues import compose, load_script_book
from callqa.intake.agents import assign_label
from callqa.intake.sources.collecting import Collection
from callqa.intake.sources.locations import Unreachable

# Nobody has the extensions 230 and 305. The numbers are from the range that is kept for fiction.
CALLS = [
    ("201", "2025550143"),
    ("305", "92025550143"),
    ("230", "2025550168"),
    ("230", "2025550171"),
]
# The agent who also takes calls on 305.
HOT_DESKER = 2


def seed(cast: Cast) -> None:
    folder = settings.SOURCES_FOLDER / "phone-system"
    _write_files(cast, folder)
    source = Source.objects.create(
        name="Synthetic phone system",
        location=str(folder),
        site="Leeds",
        pattern="{call_id}_{agent}_{phone}",
        time_zone=settings.TIME_ZONE,
    )
    collection = Collection(source)
    with suppress(Unreachable):  # Its page says why.
        collection.find()
        list(collection.take())
        assign_label("305", cast.agents[HOT_DESKER], cast.admin)


def _write_files(cast: Cast, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    book = load_script_book(CONTENT / "dialogues")
    first_names = {agent.phone_id: agent.name.split()[0] for agent in cast.agents}
    first_names["305"] = cast.agents[HOT_DESKER].name.split()[0]
    records, written = ["Call id,Start,Direction,Queue"], []
    for number, (extension, phone) in enumerate(CALLS, 1):
        call = compose(book, cast.rng, first_names.get(extension, "Noor"), "billing", 0.7)
        written.append(folder / f"synthetic-{number}_{extension}_{phone}.txt")
        lines = (f"{line.speaker.title()}: {line.text}" for line in call.dialogue.utterances)
        written[-1].write_text("\n".join(lines), encoding="utf-8")
        began = timezone.localtime() - timedelta(hours=number)
        records.append(f"synthetic-{number},{began:%Y-%m-%d %H:%M},inbound,Billing")
    records.append("synthetic-5,03/04/2026 09:00,inbound,Billing")
    records.append(f"synthetic-6,{timezone.localtime():%Y-%m-%d %H:%M},callback,Billing")
    written += [folder / name for name in ("records.csv", "synthetic-5_202_2025550190.wav")]
    written[-2].write_text("\n".join(records), encoding="utf-8")
    written[-1].write_bytes(b"")
    written.append(shutil.copyfile(written[0], written[0].with_name(f"x-{written[0].name}")))
    an_hour_ago = timezone.now().timestamp() - 3600
    for file in written:
        os.utime(file, (an_hour_ago, an_hour_ago))
