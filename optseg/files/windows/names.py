"""The names that Windows does not allow for a file or a folder."""

import re

_REASON_BY_PATTERN = {
    r'[<>:"|?*]': 'allows none of < > : " | ? * in a name',
    r"[. ]$": "drops a dot or a space at the end",
    r"(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)": "keeps that name for a device",
}


def why_windows_refuses(name: str) -> str | None:
    """Return why Windows rules out a file's name, or None if it allows the name.

    The reason is a clause that follows "Windows", such as "keeps that name for a device".
    """
    for pattern, reason in _REASON_BY_PATTERN.items():
        if re.search(pattern, name):
            return reason
    return None
