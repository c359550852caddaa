"""Small files for intake's tests."""

import io
import wave

import numpy as np
from django.apps import apps

from callqa.calls.files import playback_of
from ml.speech.audio import RATE, read_blocks

EMPTY_WAV = bytes.fromhex(
    "524946462400000057415645666d74201000000001000100401f0000803e0000020010006461746100000000"
)
CARD_CALL = """\
Agent: Thank you for calling, what is the card number?
Customer: It is 4111 1111 1111 1111.
Agent: Thank you, that has gone through."""
CARD_CAPTIONS = """\
WEBVTT

00:00.000 --> 00:03.000
<v Agent>Thank you for calling, what is the card number?

00:04.000 --> 00:07.000
<v Customer>It is 4111 1111 1111 1111.

00:08.000 --> 00:10.000
<v Agent>Thank you, that has gone through, Zebedee.
"""


def wav(seconds, pitch=440, channels=1):
    tone = (9000 * np.sin(2 * np.pi * pitch * np.arange(seconds * 8000) / 8000)).astype("<i2")
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((channels, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.repeat(tone, channels).tobytes())
    return data.getvalue()


def master_row(src, dst, start, uniqueid=None, *, answered_on="", linkedid="", outcome="ANSWERED"):
    """A line of Asterisk's Master.csv. A three-digit `src` is an extension, and 600 a queue."""
    channel = f"PJSIP/{src if len(src) == 3 else 'trunk'}-{start[-2:]}"
    cells = ["", src, dst, "ext-queues" if dst == "600" else "from-internal", f"Zebedee <{src}>"]
    cells += [channel, f"PJSIP/{answered_on}-02" if answered_on else ""]
    cells += [
        "Queue" if dst == "600" else "Dial",
        "",
        start,
        "",
        "",
        "60",
        "50",
        outcome,
        "BILLING",
    ]
    cells += [uniqueid, "", "", linkedid or uniqueid, "1"] if uniqueid else []
    return ",".join(f'"{cell}"' for cell in cells) + "\n"


def audible_seconds(call):
    """Those of a call's whole seconds in the middle of which its playback has sound."""
    with playback_of(call).local_file() as playback:
        sound = np.abs(np.hstack(list(read_blocks([playback])))).max(axis=0)
    middles = range(RATE // 2, len(sound) - RATE // 4, RATE)
    return [at // RATE for at in middles if sound[at : at + 800].max() > 1000]


def everything_stored():
    return repr([list(model.objects.values()) for model in apps.get_models()])
