"""Entries of SUBTLEX-US that are no use as stimuli. The lists are model-labelled."""


def _words(text: str) -> frozenset[str]:
    """Return the set of words in a text that has spaces between them."""
    return frozenset(text.split())


# Subtitles were split at apostrophes, so the counts of "don" and "won" are those of don't, won't.
CONTRACTION_PARTS = _words(
    """ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn oughtn shan shouldn
    wasn weren won wouldn ll re ve em im wo ca ma ol ya til tis twas gonna wanna gotta gimme lemme
    dunno kinda sorta outta lotta oughta coulda shoulda woulda musta hafta betcha gotcha whatcha
    whaddya ing ish ons ifs ups dos coz cha"""
)
AUXILIARIES = _words(
    """am are is was were be been being do does did doing done have has had having can cannot
    could may might must ought shall should will would shalt hath hast doth dost"""
)
# These include foreign words and other fragments. Two-letter entries are left out anyway, unless
# they are among `TWO_LETTER_WORDS`.
ABBREVIATIONS = _words(
    """aka ama ami asap atm bom cal cia com cpu csi dag dea dna dvd esp fbi gps hep hiv lan lbs
    mam mea mil mim min mit mph mri mrs ops ora ord org pax quo rec ref rem sec sen sha sim sox
    suv tai tel tov ufo una vcr vip zee dept corp misc nypd lapd ufos vips dvds"""
)
CLIPPINGS = _words(
    """amp auto bio chem combo comfy con congrats decaf demo detox doc gent hubby hyper info intro
    legit lotto mega mini mono nitro perp prep pro prof promo psych quad rehab rep retro semi sis
    sub sync tad tech techno teeny turbo"""
)
# Noises, calls and slang; words that live in one phrase; second spellings; and entries that
# SUBTLEX-US takes for nouns or verbs, and that are neither.
MISCELLANEOUS = _words(
    """abracadabra ahoy bleep bop ditto ergo hark meow moo ping toot woof zing dude bummer clunk
    plop splat billiard ethic extraordinaire faux fore hanky optic pant stead vantage
    advisor donut flier guerilla looney madame moustache phoney speciality sulphur traveller whisky
    antsy anytime bonkers deluxe dopey inbound northbound onboard pokey pronto reborn scratchy
    skittish stateside testy westbound"""
)
TWO_LETTER_WORDS = _words(
    """ad an as at ax by go he hi if in it me my no of oh on or ox pi so to up us we"""
)
# People accept these as words, as they do any verb with -er, but hardly ever meet them alone.
AGENT_NOUNS = _words(
    """backer beater blaster boomer checker clipper crusher dipper dodger eater faker finder fixer
    giver guzzler hummer kicker kisser picker pusher putter remover ripper saver screamer shiner
    sitter slammer spender spinner spotter spreader taker thumper ticker tipper tracer watcher
    bearer grader sender"""
)
EXCLUDED_ENTRIES = (
    AGENT_NOUNS | CONTRACTION_PARTS | AUXILIARIES | ABBREVIATIONS | CLIPPINGS | MISCELLANEOUS
)
