"""From the bytes of a text file to its text."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

import chardet

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.files.reading_rules import USUAL_ENCODINGS
from optseg.files.tables.rows import MOST_BYTES

_MORE_ENCODINGS = ("iso8859-2", "iso8859-7", "cp866")  # which no stored copy can be in
_RARE = ("mac-roman", "cp850", "koi8-r", "mac-cyrillic", *_MORE_ENCODINGS)
# chardet's score for an encoding is multiplied by how usual that encoding is.
_WEIGHTS, _OTHER_WEIGHT = {"cp1252": 1.0} | dict.fromkeys(_RARE, 0.9), 0.95
# A table is refused if another reading has more than this share of the best one's score.
_CLOSE = 0.9
# Capitals in Windows' Cyrillic and Greek are small letters in KOI8-R, and get scores up to this.
_LEAST_KOI8_SCORE = 0.25
_SAMPLE_BYTES = 20_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# An accented Latin letter in UTF-8, beside a small plain one. Other encodings rarely give this.
_UTF8_ACCENT = re.compile(rb"[a-z][\xc3-\xc5][\x80-\xbf]|[\xc3-\xc5][\x80-\xbf][a-z]{2}")
_RETYPE = "Open it in a spreadsheet, retype the words that look wrong, and save it as xlsx."


class Reading(NamedTuple):
    text: str
    encoding: str
    score: float = 1.0

    @property
    def is_unicode(self) -> bool:
        """Whether the bytes need no guess. chardet names an old encoding for plain ASCII."""
        return self.encoding.startswith("utf") or self.text.isascii()


def decode(name: str, data: bytes, encodings: tuple[str, ...]) -> Reading:
    """Return the likeliest reading of a file of settings, or of a copy that optseg has stored."""
    for reading in _readings(data, _guesses(data, encodings)[:1]):
        return reading
    raise _not_text(name)


def decode_table(name: str, data: bytes, named: str | None, may_refuse: bool = True) -> Reading:
    """Return a table's text. A file that is not Unicode is read in the `named` encoding, if any.

    Without one, the table is refused if two readings are about equally likely.
    """
    return _likeliest(name, data, _words_of(data), named, may_refuse)


def _likeliest(
    name: str, data: bytes, sample: bytes, named: str | None, may_refuse: bool
) -> Reading:
    """Return the reading of `data` in the encoding that fits the running text in `sample` best."""
    guesses = _guesses(sample, USUAL_ENCODINGS + _MORE_ENCODINGS)
    weighted = [(code, score * _WEIGHTS.get(code, _OTHER_WEIGHT)) for code, score in guesses]
    readings = _readings(data, sorted(weighted, key=lambda guess: -guess[1]))
    best = next(readings, None)
    if best is not None and best.is_unicode:
        return best
    if named is not None:
        return _as_named(name, data, named)
    if may_refuse:
        _refuse_mixture(name, data)
    if best is None:
        raise _not_text(name)
    if best.encoding == "koi8-r" and best.score < _LEAST_KOI8_SCORE:
        rivals = list(_readings(data, [("cp1251", 0), ("cp1253", 0)]))
    else:
        close = takewhile(lambda reading: reading.score > _CLOSE * best.score, readings)
        rivals = list(islice((reading for reading in close if reading.text != best.text), 2))
    if rivals and may_refuse:
        raise _doubt(name, [best, *rivals])
    return best


def decode_form(name: str, data: bytes) -> str:
    """Return a text for participants, such as a consent form. One that is in doubt is refused."""
    advice = "save it as UTF-8, which Notepad offers under Save as"
    try:
        reading = _likeliest(name, data, data, named=None, may_refuse=True)
    except OptsegError as error:
        raise OptsegError(
            f"{name} is not in UTF-8, and its letters are in doubt. Please {advice}."
        ) from error
    if not reading.is_unicode:
        note = f"{_how_it_was_read(name, reading)} If those letters are wrong, {advice}."
        warnings.warn(note, stacklevel=2)
    return reading.text


def _refuse_mixture(name: str, data: bytes) -> None:
    """Refuse a file in which only some rows are UTF-8, since any one encoding would garble it."""
    if not _UTF8_ACCENT.search(data):
        return
    in_utf8, not_in_utf8 = [], []
    for row, line in enumerate(data.splitlines(), 1):
        try:
            line.decode("utf-8")
        except UnicodeDecodeError:
            not_in_utf8.append(row)
        else:
            if _UTF8_ACCENT.search(line):
                in_utf8.append(row)
    if in_utf8 and not_in_utf8:
        raise OptsegError(
            f"{name} mixes encodings, as happens when files are joined: row {in_utf8[0]} is in "
            f"UTF-8, but row {not_in_utf8[0]} is not. {_RETYPE}"
        )


def _guesses(data: bytes, encodings: tuple[str, ...]) -> list[tuple[str, float]]:
    """Return chardet's encodings with their scores, the likeliest first."""
    guesses = chardet.detect_all(
        data, True, max_bytes=MOST_BYTES, include_encodings=encodings, compat_names=False
    )
    return [(guess["encoding"] or "", guess["confidence"]) for guess in guesses]


def _readings(data: bytes, guesses: list[tuple[str, float]]) -> Iterator[Reading]:
    for encoding, score in guesses:
        with suppress(LookupError, UnicodeDecodeError):
            yield Reading(data.decode(encoding), encoding, score)


def _words_of(data: bytes) -> bytes:
    """Return a table's distinct words as running text, which is what chardet has learned from.

    Numbers, delimiters and the repeats in a column of categories would mislead it.
    """
    is_marked = b"\0" in data or data.startswith(_BYTE_ORDER_MARKS)  # UTF-16 has zeros
    if is_marked or data.isascii() or not (first := re.search(rb"[\x80-\xff]", data)):
        return data
    start, stop = max(0, first.start() - _SAMPLE_BYTES // 4), first.start() + _SAMPLE_BYTES
    # In none of the encodings is one of these bytes a part of another character.
    words = re.split(rb"[\t\n\r -/;]+", data[start:stop])
    if stop < len(data) and not all(word.isascii() for word in words[:-1]):
        words.pop()  # it may end halfway through a character
    text = b" ".join(word for word in dict.fromkeys(words) if not word.isdigit())
    # What looks like a capital after a high byte may be the second half of a Japanese character.
    return re.sub(rb"(?<![\x80-\xff])[A-Z]+", lambda found: found[0].lower(), b" %s " % text)


def _as_named(name: str, data: bytes, encoding: str) -> Reading:
    try:
        return Reading(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        row = len(data[: error.start + 1].splitlines())
        raise OptsegError(
            f"{name} is not in {encoding}: row {row} cannot be read in it. Name another "
            f"{option('encoding')}, or leave that option out."
        ) from error


def _not_text(name: str) -> OptsegError:
    return OptsegError(
        f"{name} is not text or a workbook, or it is damaged. Save it as xlsx or as CSV UTF-8."
    )


def _accented_words(text: str, most: int) -> list[str]:
    words = (found[0] for found in re.finditer(r"\w{0,20}(?:[^\x00-\x7f]\w{0,20}){1,5}", text))
    return list(dict.fromkeys(islice(words, most)))


def _doubt(name: str, readings: list[Reading]) -> OptsegError:
    """Return a refusal that shows, for each reading, the words that set it apart."""
    words = [_accented_words(reading.text, 5000) for reading in readings]
    shared = set.intersection(*map(set, words))
    choices = [
        f"With {option('encoding', reading.encoding)}, it has: "
        f"{', '.join([word for word in found if word not in shared][:4])}."
        for reading, found in zip(readings, words, strict=True)
    ]
    return OptsegError(
        f"{name} is not in UTF-8, and its letters can be read in more than one way. "
        f"{' '.join(choices)} Give the one that is right, or save the file as xlsx or as CSV "
        f"UTF-8. If none is right, the file may be in another encoding, or mix several. {_RETYPE}"
    )


def _how_it_was_read(name: str, reading: Reading) -> str:
    words = ", ".join(_accented_words(reading.text, 5))
    return f"{name} is not in UTF-8, and was read as {reading.encoding}: {words}."


def encoding_notes(name: str, reading: Reading, named: str | None) -> list[str]:
    """Return a note that shows the user what an old encoding gave."""
    if reading.text.isascii():
        return []
    if not reading.is_unicode:
        return [
            f"{_how_it_was_read(name, reading)} If those letters are wrong, name the right "
            f"{option('encoding')}, or save it as xlsx or as CSV UTF-8."
        ]
    if named is not None and not named.startswith("utf"):
        return [f"{name} is in {reading.encoding}, so {option('encoding', named)} is not for it."]
    return []
