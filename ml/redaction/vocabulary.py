"""English words by the part they play around a secret. All are lower case, without apostrophes."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HESITATIONS = words("um umm uh uhh er erm ah eh hmm hm mm mmm noise unk inaudible laughter")

# What may stand between a label and its value: "my PIN, I think, should be 4821".
LINKS = HESITATIONS | words(
    """is are was were be been its it thats that theyre the a an my your our his her their no num nr
    number numbers digits digit will would should must read reads as with of on file i think believe
    so now just still then here this which s like actually new old correct full complete please one
    ones have we got you gave me said says say"""
)

# What may surround a value in a sentence that says nothing else: "Okay, so that's 4111, right?"
FILLERS = LINKS | words(
    """okay ok k yes yeah yep yup ya sure right alright all well oh and or but sorry not nope mean
    meant wait mhm mmhmm huh uhhuh thanks thank great perfect good fine go ahead gotcha next last
    first rest finally followed by again did do see let lets course certainly absolutely sir maam
    madam ive im ill make try maybe probably guess ends ending starts starting in at end to confirm
    repeat back continue keep going ready hi hello area code plus dash sounds heard gosh god geez
    jeez"""
)

# Words that are hardly ever a name, a street or a password.
COMMON = FILLERS | words(
    """about above account address after afternoon afraid ago already also always am another any
    anymore anything anyway arent around ask asked asking available away bad bear because before
    being below best better between bit blocked both broken bye call called calling came can cannot
    cant card case change changed check checking come coming could couldnt current currently day
    definitely details didnt different disabled does doesnt doing done dont down during each either
    else email empty enough entered even evening ever every everything exactly excuse expired
    expiring fail failed failing few find for forget forgot forgotten from get gets getting give
    given giving gonna goodbye gone had hang has hasnt havent having he help hes hey him hold
    honestly hope how however id idea if important incorrect information instead into invalid isnt
    issue keeps kind know later least less linked little locked long longer look looking looks lost
    lot lovely many matter may might mine minute missing moment more morning most much myself name
    need needed needs neither never none nothing off often once online only other out over own
    pardon password perhaps phone pretty problem quite rather really received regarding rejected
    remember required reset safe same saved second secure send sensitive sent set she shes short
    shouldnt showing since some someone something somewhere soon speaking spell spelled spelt stolen
    strong successfully supposed take tell than them there theres these they thing things those
    though thought through time today tomorrow too tried trying under understand understood
    unfortunately until up update updated us use used using usually valid verified very wanna want
    wanted wasnt way weak welcome went weve what whatever whats when whenever where whether while
    who why without wonderful wont work worked working works wouldnt wrong yesterday yet youd youll
    youre yours youve awesome excellent brilliant cool nice accepted confirmed saying mail contact
    reach write emailed matches matched cheers fantastic pii apologies refused declined denied
    unless theyve theyll theyd hed shed although otherwise loading signed logged"""
)

PHONETIC_ALPHABET = words(
    """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"""
)

# What is said while spelling something out.
SPELLING = words(
    """dot period point underscore dash hyphen slash hash hashtag star asterisk exclamation mark
    sign symbol capital uppercase lowercase caps double triple space"""
)

# A small number before one of these is an amount of something.
UNITS = words(
    """dollar dollars buck bucks cent cents pound pounds quid pence euro euros rupees rs pesos yen
    francs usd eur gbp inr cad aud dolares dólares grand percent per second seconds sec secs moment
    minute minutes min mins hour hours hr hrs day days night nights week weeks month months year
    years business working calendar monthly am pm oclock noon digit digits numbers character
    characters letters times attempts tries items units pieces people persons guests adults children
    tickets points miles mile km kilometers kilometres meters metres feet inch inches kg kilograms
    kilos cm mm credits lbs grams liters litres gallons gb mb tb gig gigs gigabyte gigabytes
    megabytes mbps kwh watts volts cc degrees stars payments installments instalments transactions
    charges calls messages texts more other thing things question questions each"""
)

REQUESTS = words(
    """what whats which tell give confirm verify provide have get need take spell repeat say state
    read share ask know remember choose enter type"""
)
