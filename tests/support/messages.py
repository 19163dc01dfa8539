"""Hold a message to the facts that it names, in any order and in any wording around them.

A fact is a file, a column, an option, a value, a count, or the one or two words for a cause.
"""

import re


def facts(*wanted):
    """Return a pattern for `pytest.raises(match=...)` that finds a message with all of these.

    A fact counts only as a whole, so 3 is not found in 13 or in 3.5. Capitals do not matter.
    """
    return re.compile(r"(?is)\A" + "".join(f"(?=.*{_as_whole(str(fact))})" for fact in wanted))


def mentions(messages, *wanted):
    """Return whether one message, of a list or of the lines of a text, has all of these facts."""
    if isinstance(messages, str):
        messages = messages.splitlines()
    return any(facts(*wanted).search(message) for message in messages)


def _as_whole(fact):
    pattern = re.escape(fact)
    if fact[0].isalnum():
        pattern = r"(?<!\w)(?<!\d[.,])" + pattern
    if fact[-1].isalnum():
        pattern += r"(?!\w)(?![.,]\d)"
    return pattern
