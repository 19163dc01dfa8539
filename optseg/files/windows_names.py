"""The names that Windows does not allow for a file or a folder."""

import re

_REASONS = {
    r'[<>:"|?*]': 'allows none of < > : " | ? * in a name',
    r"[. ]$": "drops a dot or a space at the end",
    r"(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)": "keeps that name for a device",
}


def why_windows_refuses(name: str) -> str | None:
    """Return what Windows does that rules out this name, or None if it allows the name."""
    return next((reason for pattern, reason in _REASONS.items() if re.search(pattern, name)), None)
