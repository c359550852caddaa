"""The small closed classes of words that the phrase matcher treats specially."""

from pathlib import Path


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATORS = _words(
    "not never hardly barely neither nor non nicht kein keine nie pas jamais nunca nao niet"
)
# These negate only the phrase right after them: "no fee", but not "no I can do that".
WEAK_NEGATORS = _words("no without zero")
# A negator reaches a phrase across these: "not going to be very sorry".
TRANSPARENT = _words(
    "a an any the be been being at all even really very so too that going to able have had got "
    "get feel exactly particularly actually quite much of big major real"
)
# A phrase that starts with one of these starts a clause, beyond the reach of a negator.
CLAUSE_OPENERS = _words(
    "i we you it that this there my how what who is are was do does did can could may shall will "
    "would let please thank thanks bye goodbye hello hi anything"
)
# These carry a negator into the next clause: "I don't think I can help".
BELIEFS = _words("think believe sure say saying said")
# "If not, have a good day" negates nothing.
ASIDES = _words("if or why")

# These may come between any two words of a phrase.
PADDING = _words(
    "just actually really please kindly sir madam maam mam mate like also quickly then maybe "
    "possibly perhaps basically definitely certainly absolutely gladly already successfully"
)
# Recognisers drop these or swap one for another.
MINOR = _words(
    "a an the to of for in on at and or be is are am was will would may can could that this it "
    "i you your our we with"
)

NUMBERS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred thousand"
)
GIVEN_NAMES = _words(Path(__file__).with_name("given_names.txt").read_text(encoding="utf-8"))
