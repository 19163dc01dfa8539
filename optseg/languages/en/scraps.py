"""Entries of SUBTLEX-US that are no use as stimuli. The lists are model-labelled."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Subtitles were split at apostrophes, so the counts of "don" and "won" are those of don't, won't.
PIECES = _words(
    """ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn oughtn shan shouldn
    wasn weren won wouldn ll re ve em im wo ca ma ol ya til tis twas gonna wanna gotta gimme lemme
    dunno kinda sorta outta lotta oughta coulda shoulda woulda musta hafta betcha gotcha whatcha
    whaddya ing ish ons ifs ups dos coz cha"""
)
AUXILIARIES = _words(
    """am are is was were be been being do does did doing done have has had having can cannot
    could may might must ought shall should will would shalt hath hast doth dost"""
)
# With foreign words and other scraps. Two-letter entries are left out unless listed below.
ABBREVIATIONS = _words(
    """aka ama ami asap atm bom cal cia com cpu csi dag dea dna dvd esp fbi gps hep hiv lan lbs
    mam mea mil mim min mit mph mri mrs ops ora ord org pax quo rec ref rem sec sen sha sim sox
    suv tai tel tov ufo una vcr vip zee dept corp misc nypd lapd ufos vips dvds"""
)
TWO_LETTER_WORDS = _words(
    """ad an as at ax by go he hi if in it me my no of oh on or ox pi so to up us we"""
)
