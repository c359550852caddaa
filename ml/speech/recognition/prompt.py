"""The text that Whisper is told came just before: it follows its spelling and its style."""

from collections.abc import Sequence

# Whisper tidies hesitations away, unless the text before has some.
_HESITANT = {
    "en": "Um, okay. So, uh, let me see.",
    "es": "Eh, vale. Pues, em, a ver.",
    "fr": "Euh, d'accord. Alors, euh, voyons.",
    "de": "Ähm, okay. Also, äh, mal sehen.",
    "it": "Ehm, va bene. Allora, eh, vediamo.",
    "nl": "Ehm, oké. Dus, eh, even kijken.",
}
# Whisper reads 223 tokens of prompt at most, and rare names take a token for 2 or 3 letters.
_VOCABULARY_CHARACTERS = 400


def prompt_for(language: str, vocabulary: Sequence[str]) -> str:
    """Whisper's prompt: the names in the vocabulary, then a hesitant sentence in the language.

    Names come in the order given, for as long as there is room.
    """
    names = ", ".join(" ".join(name.split()) for name in vocabulary if name.strip())
    if len(names) > _VOCABULARY_CHARACTERS:
        names = names[:_VOCABULARY_CHARACTERS].rpartition(", ")[0]
    return f"{names and names + '.'} {_HESITANT.get(language, '')}".strip()
