"""Where to find a server that speaks OpenAI's transcription protocol."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Endpoint:
    # The address before "/audio/transcriptions", such as https://api.openai.com/v1.
    url: str
    api_key: str = field(default="", repr=False)
    timeout: float = 120.0
    retries: int = 3
    # Seconds before the first retry. It doubles each time, unless the server names a wait.
    first_wait: float = 1.0
