"""Phrases that give away a role, over lower-case text without punctuation.

Of the two parties' cues, weight 3 is for what only one side says, 2 for what the other seldom
says, 1 for a leaning.
"""

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

Cues = list[tuple[re.Pattern[str], int]]

_DETAIL = (
    r"(?:full |first |last |phone |account |order |card |policy |booking )?"
    r"(?:name|number|address|e ?mail|date of birth|zip|post ?code|pin|password)"
)
_AGENT = {
    3: [
        r"(?:how|what) (?:can|may|could|might) (?:i|we) (?:help|assist|do for|be of|direct)",
        r"thanks?(?: you)?(?: so much| very much)? for (?:calling|contacting|choosing|holding)"
        r"(?! me| back)",
        r"(?:anything|something) else (?:that )?(?:i|we) (?:can|could|may)",
        r"call (?:may|will|is) be(?:ing)? (?:recorded|monitored)",
        r"(?:put|place) you on (?:a \w+ )?hold|(?:transfer|connect) you|put you through",
        r"calling (?:you )?(?:from|on behalf of)(?! my)|you've reached|you're through to",
        # Spanish, French, German, Portuguese, Italian and Dutch.
        r"gracias por (?:llamar|comunicarse|su llamada|esperar)|pued[oe]\w* (?:ayudar|servir)\w*",
        r"merci (?:d'avoir appelé|de votre appel|de patienter)|(?:puis|peux)(?: je)? vous aider",
        r"für ihren anruf|kann ich (?:\w+ ){0,2}(?:ihnen|für sie) (?:\w+ )?(?:helfen|tun)",
        r"obrigad[oa] por (?:ligar|aguardar)|posso (?:lhe |te )?ajud\w+",
        r"grazie per (?:aver chiamato|l'attesa)|posso (?:aiutarl[ao]|esserle utile)",
        r"bedankt voor (?:het bellen|uw telefoontje)|kan ik (?:u|je) (?:\w+ )?helpen",
    ],
    2: [
        rf"(?:what's|what is|have|get|confirm|verify|give me|tell me|provide|spell) your {_DETAIL}",
        r"is there anything else|will that be all|anything else for you",
        r"(?:i|we) (?:can|could|will|would be \w+ to|'d be \w+ to) (?:\w+ )?(?:help|assist)",
        r"(?:happy|glad) to (?:help|assist)|my pleasure|you're (?:very )?welcome",
        r"sorry (?:to hear|for the (?:wait|delay|trouble|inconvenience))|i (?:do )?apologi[sz]e",
        r"let me (?:just )?(?:check|look|pull|take a look|verify)|bear with me",
        r"would you (?:like|prefer)|who am i speaking|am i speaking (?:to|with)",
        r"for (?:security|verification)|for your (?:patience|business)|welcome to",
        r"you(?:'ll| will| should) (?:receive|get|see)|(?:send|sent|email|give) you",
        r"algo más|autre chose|sonst noch|mais alguma coisa|qualcos'altro|nog iets",
    ],
    1: [
        r"your",
        r"for you",
        r"(?:do|did|are|have) you",
        r"sir|ma'am|madam|mr|mrs|ms",
        r"(?:one|a) (?:moment|second)",
        r"(?:has|have) been (?:\w+ed|sent|reset|paid)",
        r"have a (?:great|good|nice|wonderful|lovely)",
        r"su (?:nombre|número|cuenta|pedido)|votre|ihre[nm]?|seu|sua|uw",
    ],
}
_CUSTOMER = {
    3: [
        r"i(?:'m| am| was) (?:just )?calling (?:about|because|to (?:ask|check|cancel|complain))",
        r"i(?:'ve)? (?:was|got|been|have been) (?:\w+ )?(?:charged|billed|overcharged)",
        r"(?:can|could) you (?:please )?help|i need (?:some )?help|for (?:your|the) help",
        r"(?:speak|talk) (?:to|with) (?:a|your) (?:manager|supervisor|human|person)",
    ],
    2: [
        r"my (?!name|pleasure|apolog|colleague|supervisor|manager|end|side|system|screen)\w+",
        r"i(?:'d| would) like|i want(?:ed)?|i need (?:to|a|an)|i(?:'m| am) (?:looking|trying)",
        r"i (?:lost|forgot|ordered|bought|paid|never|was wondering|was told|haven't received)",
        r"i(?: have|'ve got|(?:'m| am) having) (?:an? |some )?(?:problem|question|issue|trouble)",
        r"that(?:'s| is| was| will be|'ll be| should be) (?:all|it|everything)|no thanks?",
        r"quisiera|necesito|quiero|je voudrais|j'ai un|ich möchte|gostaria|vorrei|ik wil",
    ],
    1: [
        r"you too|you as well",
        r"(?:do|should|will) i|how (?:much|long)",
        r"yes please",
        r"mis?|mon|ma|mes|meine[nm]?|minha|mio|mia|mijn",
    ],
}


def _compiled(cues: dict[int, list[str]]) -> Cues:
    return [
        (re.compile(rf"\b(?:{cue})(?![\w'])"), weight)
        for weight, alike in cues.items()
        for cue in alike
    ]


AGENT_CUES = _compiled(_AGENT)
CUSTOMER_CUES = _compiled(_CUSTOMER)

_KEY = r"(?:\d|one|two|three|four|five|six|seven|eight|nine|zero|star|pound|hash)"
_STAFF = r"(?:agents?|advis[eo]rs?|representatives?|operators?|associates?|lines|team members?)"
# What a queue says, and a person does not.
QUEUE_CUE = re.compile(
    rf"\b(?:your call (?:is (?:very )?important|will be answered)|(?:next|first) available {_STAFF}"
    rf"|all (?:of )?our (?:\w+ ){{0,2}}{_STAFF} are|{_STAFF} will be with you|continue to hold"
    r"|(?:estimated|expected|current) (?:wait|hold)(?:ing)? time|high call volume"
    r"|you are (?:currently |now )?(?:the )?(?:\w+ ){1,3}in (?:the )?(?:queue|line)"
    r"|su llamada es (?:muy )?importante|nuestros (?:agentes|operadores|asesores) están"
    r"|tous nos conseillers|alle (?:unsere )?(?:mitarbeiter|leitungen) sind)\b"
)
MENU_CUE = re.compile(
    rf"{QUEUE_CUE.pattern}|\b(?:(?:press|dial) (?:the )?{_KEY}|menu options|main menu"
    r"|followed by (?:the )?(?:pound|hash)|after the (?:tone|beep)|in a few words|you can say"
    r"|party's extension|following options|(?:virtual|automated) (?:assistant|agent|system)"
    r"|(?:oprima|presione|marque|pulse) (?:el )?(?:\d|uno|dos|tres|nueve)"
    r"|(?:tapez|appuyez sur) (?:le )?(?:\d|un|deux)|drücken sie (?:bitte )?die"
    r"|(?:prem[ai]|digite|tecle|toets) \d)\b"
)
_QUOTING = re.compile(r"\b(?:me|my|said|says|told|kept|i (?:\w+ )?(?:press|dial))\b")
# What a recording or a person may say before the conversation.
NOTICE_CUE = re.compile(
    r"\bcalls? (?:may|will|is|are|might) (?:be |being )?(?:recorded|monitored)"
    r"|(?:quality|training) (?:\w+ ){0,3}purposes|please (?:hold|wait|stay on the line)"
    r"|(?:será|ser) grabada|être enregistré|aufgezeichnet"
)
# Someone gives their name or offers help.
IN_PERSON = re.compile(
    r"\b(?:my name(?: is|'s)|this is \w+ (?:speaking|from|in|at|with|here)"
    r"|\w+ speaking(?! to| with)"
    r"|you're (?:through to|speaking (?:to|with))|(?:hi|hello|hey) (?:\w+ )?this is \w+"
    r"|(?:how|what) (?:can|may) i (?:help|assist|do for)"
    r"|me llamo|mi nombre es|le atiende|puedo ayudar\w*|je m'appelle|puis je vous aider"
    r"|mein name ist|meu nome é|mi chiamo|mijn naam is|u spreekt met)\b"
)
OWN_NAME = re.compile(
    r"\b(?:my name(?: is|'s)|me llamo|mi nombre es|je m'appelle|mein name ist) (\w+)"
    r"|\bthis is (\w+) (?:from|in|at|with|here|again)\b"
    r"|\b(?!(?:i|stop|quit|keep|generally|strictly|technically) )(?<!')(\w+) speaking\b"
    r"(?! to| with)"
)
_ALIKE_NAMES = 60  # Of 100, since names are often misheard.
HANDOVER_CUE = re.compile(
    r"\b(?:(?:transfer|connect|patch|redirect)\w* (?:you|your call|the call|this call)"
    r"|(?:put|pass|hand|get|switch)\w* you (?:\w+ )?(?:through|over|across|on to)"
    r"|(?:pass|hand)\w* you (?:\w+ )?to|(?:get|switch)\w* you to (?:my|our|someone|the right)"
    r"|(?:get|bring|ask|have)\w* (?:in )?(?:my|a|our) (?:colleague|supervisor|manager|specialist)"
    r"|(?:have|got) (?:\w+ ){1,5}on the line|l[eoa] (?:transfiero|paso)|transferirl[eoa]"
    r"|je vous (?:passe|transfère)|verbinde sie)\b"
)
# A second agent shows that the first has told them about the call.
BRIEFED_CUE = re.compile(
    r"\b(?:(?<!you )(?<!you've )(?:told|tells|telling) me|filled me in|briefed me|up to speed"
    r"|(?:has|colleague) (?:just )?(?:explained|mentioned|said|says)|i've been told"
    r"|i (?:understand|hear|gather) (?:that )?(?:you|your|there))\b"
)


def is_prompt(said: str) -> bool:
    """A customer may quote a prompt, but then speaks of themselves."""
    return bool(MENU_CUE.search(said)) and not _QUOTING.search(said)


def plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower().replace("’", "'")))


def own_names(text: str) -> list[str]:
    """The names that speakers give as their own. "This is already in the post" gives none."""
    found = ("".join(groups) for groups in OWN_NAME.findall(plain(text)))
    return [name for name in found if name.title() in text or text.islower()]


def new_name(own: Sequence[str], given: Sequence[str]) -> int:
    """1 if the speaker gives a name that nobody has given, -1 if someone has, and else 0."""
    if not (own and given):
        return 0
    return -1 if any(ratio(own[0], name) >= _ALIKE_NAMES for name in given) else 1
