"""What PsychoJS, which runs PsychoPy's online studies, does to a conditions file.

From `TrialHandler.js`, `PsychoJS.js` and `Util.js` in its source of July 2024. On each trial it
sets `window[header]`, and copies each column over the state of its loop.
"""

import re

import numpy as np

# Setting `location` leaves the page, and setting the others is an error.
_READ_ONLY_GLOBALS = """location top closed history document window navigator crypto caches fence
    Infinity NaN undefined customElements frameElement styleMedia isSecureContext
    crossOriginIsolated trustedTypes indexedDB localStorage sessionStorage crashReport cookieStore
    credentialless documentPictureInPicture originAgentCluster launchQueue speechSynthesis TEMPORARY
    PERSISTENT"""
# Each of these after "on" holds only a function. "onset" is not among them.
_EVENTS = """abort afterprint animationcancel animationend animationiteration animationstart
    appinstalled auxclick beforeinput beforeinstallprompt beforematch beforeprint beforetoggle
    beforeunload beforexrselect blur cancel canplay canplaythrough change click close command
    contentvisibilityautostatechange contextlost contextmenu contextrestored cuechange dblclick
    devicemotion deviceorientation deviceorientationabsolute drag dragend dragenter dragleave
    dragover dragstart drop durationchange emptied ended error focus formdata gamepadconnected
    gamepaddisconnected gotpointercapture hashchange input invalid keydown keypress keyup
    languagechange load loadeddata loadedmetadata loadstart lostpointercapture message messageerror
    mousedown mouseenter mouseleave mousemove mouseout mouseover mouseup mousewheel offline online
    pagehide pagereveal pageshow pageswap pause play playing pointercancel pointerdown pointerenter
    pointerleave pointermove pointerout pointerover pointerrawupdate pointerup popstate progress
    ratechange rejectionhandled reset resize scroll scrollend scrollsnapchange scrollsnapchanging
    search securitypolicyviolation seeked seeking select selectionchange selectstart slotchange
    stalled storage submit suspend timeupdate toggle transitioncancel transitionend transitionrun
    transitionstart unhandledrejection unload volumechange waiting webkitanimationend
    webkitanimationiteration webkitanimationstart webkittransitionend wheel"""
# The browser lets these be replaced, but PsychoJS needs them to draw, keep time or save the data.
_GLOBALS_IN_USE = """Array ArrayBuffer Blob Date Float32Array FormData Function JSON Math Number
    Object Promise RegExp String Symbol URL URLSearchParams Uint8Array Uint16Array WeakMap WeakSet
    HTMLImageElement HTMLVideoElement XMLHttpRequest console performance fetch isNaN isFinite
    parseFloat parseInt setTimeout clearTimeout setInterval clearInterval requestAnimationFrame
    cancelAnimationFrame addEventListener removeEventListener innerWidth innerHeight
    devicePixelRatio visualViewport jQuery createjs"""
# A true value of `finished`, for one, ends the loop.
_LOOP_STATE = """handler finished nStim nTotal nRemaining thisRepN thisTrialN thisN thisIndex
    getCurrentTrial getTrial addData trialAttributes"""
# Builder's script has its own variables of these names, which hide the column.
_SCRIPT_VARIABLES = """psychoJS PsychoJS util TrialHandler MultiStairHandler Scheduler flowScheduler
    dialogCancelScheduler snapshot PILOTING updateInfo experimentInit importConditions quitPsychoJS
    frameRemains routineForceEnded gotValidClick prevButtonState"""
_JAVASCRIPT_KEYWORDS = """arguments case catch const debugger default delete do enum export extends
    false function implements instanceof interface let new null package private protected public
    static super switch this throw true typeof var void"""
RESERVED_NAMES = {
    *_READ_ONLY_GLOBALS.split(),
    *_GLOBALS_IN_USE.split(),
    *_LOOP_STATE.split(),
    *_SCRIPT_VARIABLES.split(),
    *_JAVASCRIPT_KEYWORDS.split(),
    *(f"on{event}" for event in _EVENTS.split()),
}
# A simple study runs with these, so they keep their names, and a note says what goes wrong.
_REPLACES_BUILT_IN = "replaces a part of JavaScript that is needed to start any later loop"
RISKS_OF_HEADERS = {
    "name": "replaces the name of the loop, which then cannot record its trial numbers properly, "
    "and stops at a number or an empty cell",
    "Set": _REPLACES_BUILT_IN,
    "Map": _REPLACES_BUILT_IN,
}

_BRACKETS = re.compile(r"\[[^\n\r\u2028\u2029]*\]")
_LEADING_NUMBER = re.compile(r"\s*[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def becomes_array(text: str) -> bool:
    """Return whether PsychoJS reads a text as an array, which it does if it holds square brackets.

    Only the words between the brackets then arrive.
    """
    return _BRACKETS.search(text) is not None


def becomes_number(text: str) -> bool:
    """Return whether PsychoJS reads a text as a number, as it reads ".5s" as 0.5.

    It does so if the text starts with a number that JavaScript spells as long as the whole text.
    """
    leading_number = _LEADING_NUMBER.match(text)
    if leading_number is None:
        return False
    number = float(leading_number[0]) + 0.0  # JavaScript spells -0 as 0
    if not np.isfinite(number):
        spelling = "-Infinity" if number < 0 else "Infinity"
    elif number == 0 or 1e-6 <= abs(number) < 1e21:
        spelling = np.format_float_positional(number, trim="-")
    else:
        spelling = np.format_float_scientific(number, trim="-", exp_digits=1)
    return len(spelling) == len(text)
