"""Tell one vendor's JSON from another's."""

from datetime import tzinfo
from typing import Any

from ml.errors import UnreadableFile
from ml.tables.columns import Records
from ml.tables.dates import DateOrder
from ml.transcripts.plain_text import read_plain_text
from ml.transcripts.segments import read_segments
from ml.transcripts.turns import Conversation, Reading, Turn
from ml.transcripts.vendors.amazon import read_analytics, read_transcribe
from ml.transcripts.vendors.assemblyai import read_assemblyai
from ml.transcripts.vendors.azure import read_azure
from ml.transcripts.vendors.deepgram import read_deepgram
from ml.transcripts.vendors.google import is_google, read_google


def read_json(document: Any, zone: tzinfo, order: DateOrder | None = None) -> Records[Conversation]:
    match document:
        case {"results": {"transcripts": _}}:
            reading = read_transcribe(document)
        case {"Transcript": [{"ParticipantRole": _, "AbsoluteTime": _}, *_]} if (
            chat := read_segments(document, zone, order)
        ):
            return chat
        case {"Transcript": [{"ParticipantId": _} | {"ParticipantRole": _}, *_]}:
            reading = read_analytics(document)
        case {"results": {"channels": _}}:
            reading = read_deepgram(document)
        case {"words": _, "audio_duration": _}:
            reading = read_assemblyai(document)
        case {"recognizedPhrases": _}:
            reading = read_azure(document)
        case _ if is_google(document):
            reading = read_google(document)
        case _ if listed := read_segments(document, zone, order):
            return listed
        case {"transcript": str(text)} if "\n" in text:
            reading = read_plain_text(text)
        case {"text": str(text)}:
            reading = Reading([Turn("", text)])
        case _:
            raise UnreadableFile("is JSON, but not a transcript in a known format")
    return Records((Conversation("", reading),), ())
