"""Phrases that give away a role, over lower-case text without punctuation.

Weight 3 is for what only one side says, 2 for what the other seldom says, 1 for a leaning.
"""

import re

Cues = list[tuple[re.Pattern[str], int]]

_DETAIL = (
    r"(?:full |first |last |phone |account |order |card |policy |booking )?"
    r"(?:name|number|address|e ?mail|date of birth|zip|post ?code|pin|password)"
)
_AGENT = {
    3: [
        r"(?:how|what) (?:can|may|could|might) (?:i|we) (?:help|assist|do for|be of|direct)",
        r"thanks?(?: you)?(?: so much| very much)? for (?:calling|contacting|choosing|holding)",
        r"(?:anything|something) else (?:that )?(?:i|we) (?:can|could|may)",
        r"call (?:may|will|is) be(?:ing)? (?:recorded|monitored)",
        r"(?:put|place) you on (?:a \w+ )?hold|(?:transfer|connect) you|put you through",
        r"calling (?:you )?(?:from|on behalf of)|you've reached|you're through to",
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
MENU_CUE = re.compile(
    r"\bpress (?:\d|one|two|three|four|five|six|seven|eight|nine|zero|star|pound|hash)\b"
    r"|your call is important|next available|stay on the line|after the (?:tone|beep)"
)
