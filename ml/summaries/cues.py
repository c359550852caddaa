"""English wordings that tell which sentence of a turn to quote.

The reader says which turns matter, in any language that it knows. These choose within a turn, and
are all there is before a call is read. Most of them match the plain words of
`ml.text.words`, in which "I've" is "i have".
"""

import re


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(wordings)})(?!\S)")


SMALL_TALK = frozenset(
    """a an the this that these those it its there here i me my mine you your yours we us our he him
    his she her they them their myself am is are was were be been being do does did done have has
    had having will would can could shall should may might must get got getting go going gone let
    to of for in on at by with from about as into up out over and or but so if then than because
    what which who when where why how not no yes yeah yep yup nope nah okay alright right oh ah well
    just really very quite actually basically literally like now all any some one bit too also
    hi hello hey hiya morning afternoon evening today day good great fine lovely perfect wonderful
    sure course absolutely certainly please thanks thank cheers sorry bye goodbye sir madam maam mr
    mrs ms miss dear mm mhm huh know mean think see say said thing things something anything else
    way kind lot much want wanted need help hope hoping wondering calling ringing phoning name dot
    question quick guys moment second sec""".split()  # noqa: SIM905
)
_CALLING = r"(?:calling|ringing|phoning|writing|reaching out|contacting you|getting in touch)"
# As it is written, all that comes before the reason itself.
BEFORE_REASON = re.compile(
    rf".*?\b{_CALLING}(?: (?!for\b|not\b)\S+){{0,6}}? (?:about|because|regarding) ", re.IGNORECASE
)
# As it is written. It never holds a "no", a "not" or a "but", which would change the rest.
LEAD_IN = re.compile(
    r"(?:\W*(?:(?:hi|hello|hey|hiya|good (?:morning|afternoon|evening|day))(?: there)?\b"
    r"(?: (?-i:[A-Z]\w+|\[\w+\]),)?|(?:u+h+m*|u+m+|e+r+m*|okay|ok|oh|ah|yeah|and|basically)\b"
    r"|so(?! (?:far|sorry|long|much|many))\b"
    r"|(?:yes|well|right|all right|alright|now|look|sure|great|perfect|lovely|morning|thanks"
    r"|thank you|wonderful|of course),))+[\s,.!:;–—-]*",
    re.IGNORECASE,
)

_HEDGE = r"(?:(?:just|really|actually|also|only|now|already|all|still|then|personally) )*"

STATES_PURPOSE = _any_of(
    rf"{_CALLING}(?: \S+){{0,6}}? (?:about|because|to|regarding|as|since|re|on|with|for)",
    r"reason (?:for (?:my|the) call|i am calling)",
    r"(?:it|this) is (?:about|regarding)",
)
STATES_OWN_PURPOSE = _any_of(
    rf"(?<!for )(?<!you are )(?<!you were )(?<!be )(?<!keep ){_CALLING}"
    r"(?: (?!for )\S+){0,6}? (?:about|because|to|regarding)",
    r"reason (?:for (?:my|the) call is|i am calling)|(?:courtesy|quick|follow up) call",
    r"returning your call|following up on|^(?:it|this) is (?:just )?(?:about|regarding)",
)
INVITES = _any_of(
    r"(?:how|what) (?:can|may|could) (?:i|we)",
    r"what (?:is|seems to be) (?:the (?:problem|issue|trouble|matter)|going on|up|happened|wrong)",
    r"what (?:brings you|are you calling|is (?:it|this|your call) (?:about|regarding))",
)
_WANT = rf"(?:i|we) {_HEDGE}(?:need|needed|want|wanted|would like|wish)"
# A request that is put outright, which says more in three words than chatter does in ten.
WANTS = _any_of(
    rf"{_WANT}(?! to (?:say|apologi[sz]e|be quick|go|warn|give you|call|ring))",
    rf"{_CALLING} to",
    r"(?:can|could) (?:i|you) (?!hear|speak up|bear|hold|hang|repeat|say|wait|give me a)\w+",
)
REQUESTS = _any_of(
    _WANT,
    rf"(?:i|we) {_HEDGE}have to",
    rf"(?:i|we) (?:am|are|was|were) {_HEDGE}(?:trying|looking|hoping|wondering|after|interested)",
    r"(?:can|could|would) (?:you|i|someone)",
    r"(?:how|where|when|why) (?:do|does|did|can|is|was|has|have|am|will|much)",
    r"is (?:it possible|there (?:a|any) way)",
    r"^(?:need|want|cancel|please)",
)
TROUBLE = _any_of(
    r"(?:can|could|will|does|did|has|have|is|are|was) not(?! (?:know|sure|think))",
    r"problem|issue|trouble|wrong|error|fault|faulty|broken|broke|damaged|missing|lost|stolen",
    r"charged|overcharged|billed|twice|declined|locked|blocked|cancell?ed|delayed|late|stuck",
    r"stopped|keeps|never|nobody|still|dead|died|down|leak\w*|refund|complain\w*",
)
# About the call itself, such as getting through or being heard, which is seldom why they made it.
ABOUT_THE_CALL = _any_of(
    r"(?:which|right|wrong) (?:option|button|department|person)|(?:the|your) (?:queue|phone menu)",
    r"(?:been|was) (?:\w+ ){0,3}(?:on hold|holding)|hold music",
    r"(?:second|third|fourth) (?:person|time i)",
    r"(?:is this|got|through to) the right (?:number|place)|^is (?:this|that) the (?:\w+ ?){1,2}$",
    r"(?:do|can) you (?:even )?(?:hear|understand) me|can not hear (?:you|very)|on speaker$",
    r"(?:phone|automated) (?:system|voice)|^sorry (?:\S+ ){0,6}(?:noise|background|driving|line)",
    r"can not (?:talk|speak) (?:for )?(?:long|loud\w*)|(?:couple|few) (?:of )?(?:quick )?questions",
    r"i (?:have )?(?:already )?(?:rung|rang|called|phoned) (?:you )?(?:twice|before|\w+ times)",
)
INTRODUCES = _any_of(
    r"my (?:\w+ ){0,2}(?:name|number|postcode|zip|birth|address|email|reference) is",
    r"speaking|can you hear me|how are you|bear with me|hold on|hang on",
)

HAS_ACTED = _any_of(
    rf"(?<!if )(?:i|i have|we have) {_HEDGE}(?:gone ahead and |went ahead and )?"
    r"(?!(?:neede|wante|looke|aske|wondere|notice|mentione|checke|receive|hope|appreciate|manage"
    r"|trie|use|nee|procee|note|misse)d\b)"
    r"(?:\w{2,}ed|put|sent|set|reset|made|taken|took|given|done|frozen|written|split|got you)",
    rf"(?<!when it )(?<!once it )(?:is|are|has been|have been|has|s) {_HEDGE}"
    r"(?:done|sorted|set up|booked|cancell?ed|refunded"
    r"|updated|changed|added|removed|unlocked|reset|fixed|paid|sent|ordered|credited|waived|applied"
    r"|raised|logged|confirmed|activated|blocked|moved|processed|scheduled|gone through)",
    rf"(?<!not )(?<!ould )(?:has|have) {_HEDGE}been {_HEDGE}\w{{3,}}ed|on (?:the|its) way",
    rf"that (?:is|has) {_HEDGE}(?:\w{{3,}}ed|through)|(?:order|request|claim) (?:is|s) in",
    rf"(?:i|we) (?:am|are) {_HEDGE}(?:taking|sending|putting|refunding|adding|removing|booking"
    r"|cancell?ing|raising|issuing|resetting|crediting|waiving|transferring)",
    r"(?:i|we) (?:have|got) (?:you|an?) (?:\S+ ){0,4}(?:booked|down|appointment|reservation)",
    r"(?:^|(?<=\d ))(?:refunded|booked|cancell?ed|updated|sent|changed|added|removed|switched)",
)
# What the customer could have, and may never have taken.
CONDITIONAL = _any_of(r"if you (?:want\w*|like|prefer|wish|would)|in case|(?:i|we|you) could")
NEGATES = _any_of(r"not|never")
OFFERS = _any_of(
    rf"(?:i|we) (?:can|could|will|am going to) {_HEDGE}"
    r"(?!see|hear|understand|help|assist|imagine)\w+",
    r"you (?:can|could|will need|would need|need|will have to|are covered|are entitled)",
    r"^(?:please |just )?(?:try|press|tap|click|open|go to|select|turn|switch|unplug|restart|hold)",
)
REFUSES = _any_of(
    r"(?:i|we) (?:can not(?! (?:see|hear|imagine|promise))|will not)|not able to|unable to",
    r"(?:i|we) do not (?:offer|do|cover|refund)",
    r"not (?:covered|possible|eligible|refundable|something)|nothing (?:i|we) can|i am afraid",
)
INFORMS = _any_of(
    r"(?:your|the) (?:\w+ ){1,3}(?:is|are|was|comes to|has been) (?:\w+ ){0,3}"
    r"(?:\d\S*|dollars?|pounds?|euros?|hundred|thousand|due|delayed|scheduled)",
)
SYMPATHISES = _any_of(r"sorry|apolog\w+|i (?:do |completely |totally )?understand|frustrating")
# What the agent says while they work, which is over by the end of the call.
STALLS = _any_of(
    rf"(?:will|let me|going to|can) {_HEDGE}(?:(?:take|have) a (?:quick )?look|look|check|see|pull"
    r"|bring|find out|figure|be (?:right|back|happy|glad|more than)|need|ask you|help|assist"
    r"|do my best|go through|take you through|wait|stay|explain)",
    r"one (?:moment|second|sec|minute)|a moment|give me|on (?:a brief )?hold|bear with me|while i",
)
# What is said in every call, whatever it is about.
ROUTINE = _any_of(
    r"thanks? (?:you )?(?:\w+ ){0,2}for|(?:anything|something) else|any (?:other|further) \w+",
    r"(?:be|is|are|being) (?:recorded|monitored)|survey|rat(?:e|ing) (?:our|my|this|the) \w+",
    r"(?:end|close|ending|closing) (?:the|this|our) (?:chat|call)|i hope",
    r"(?:never|not) ask (?:you )?for",
    r"(?:have|enjoy) (?:a|your|the) (?:\w+ ){0,3}(?:day|evening|weekend|afternoon|night|trip)",
)

FUTURE = _any_of(
    r"will(?! not)|(?:am|is|are) going to",
    r"should (?:\w+ )?(?:be|get|see|arrive|receive|have|hear|show)",
    r"expect|promise|guarantee\w*|arriv(?:es|ing)|comes out|goes out|on its way",
)
_DAYS = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
DEADLINE = _any_of(
    rf"today|tomorrow|tonight|{_DAYS}|this (?:morning|afternoon|evening|week)|overnight|shortly",
    r"next (?:\w+ )?(?:week|month|bill|statement|invoice)|within|midnight|noon|o'?clock|[ap] ?m$",
    r"(?:in|by|takes?|to) (?:\S+ ){1,4}(?:minutes|hours?|days?|weeks?)|(?:working|business) days?",
    r"(?:on|by) the (?:twenty )?(?:\w+th|first|second|third|\d\w*)|by (?:the )?end of|as soon as",
)
FOLLOWS_UP = _any_of(
    r"call (?:you|back)|ring you|phone you|callback|email|text|send|post|letter|contact|in touch",
    r"confirmation|refund\w*|credit\w*|engineer|technician|deliver\w*|replace\w*|receive|get back",
    r"escalate|follow up|chase|update you|let you know",
)

ANGER = _any_of(
    r"ridiculous|unacceptable|unbelievable|disgrace\w*|disgust\w*|appalling|outrageous|joke|useless",
    r"furious|angry|annoy\w*|frustrat\w*|fed up|sick of|upset|disappoint\w*|terrible|awful|worst",
    r"worried|scared|panic\w*|stress\w*|nightmare|rude|damn|bloody|fuck\w*|shit\w*|hell|seriously",
    r"not (?:happy|good enough|fair|acceptable)|(?:second|third|fourth) time|waste|complain\w*",
    r"manager|supervisor|ombudsman|lawyer|solicitor",
)
GIVES_UP = _any_of(
    r"thanks? (?:you )?(?:anyway|for nothing)|forget it|never mind|whatever|i (?:guess|suppose)",
    r"no (?:choice|point|use|help)|if i have|elsewhere|somewhere else|not (?:help|helpful|what i)",
    r"i (?:already|just) (?:said|told)|i told you|so (?:that is it|there is nothing|you can not)",
)
PLEASED = _any_of(
    r"(?<!not )(?:perfect|brilliant|wonderful|fantastic|excellent|amazing|awesome|lovely|great)",
    r"relief|thank (?:god|goodness)|(?:so|very) much|appreciate|life ?saver|a star|you saved",
    r"(?:very|really|so|been) (?:helpful|kind)|(?:it|that) (?:works|worked|is working)",
)
