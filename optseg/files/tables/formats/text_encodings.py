"""Work out the encoding of a text file, and decode it."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

import chardet

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.files.reading_rules import USUAL_ENCODINGS
from optseg.files.tables.rows import MAX_BYTES

# A user's file may be in one of these too, but no stored copy can be.
_EXTRA_ENCODINGS = ("iso8859-2", "iso8859-7", "cp866")
_RARE_ENCODINGS = ("mac-roman", "cp850", "koi8-r", "mac-cyrillic", *_EXTRA_ENCODINGS)
# chardet's score for an encoding is multiplied by how usual that encoding is.
_WEIGHTS = {"cp1252": 1.0} | dict.fromkeys(_RARE_ENCODINGS, 0.9)
_DEFAULT_WEIGHT = 0.95
# A table is refused if another decoding has more than this share of the best one's score.
_MAX_RIVAL_SHARE = 0.9
# Capitals in Windows' Cyrillic and Greek are small letters in KOI8-R, and get scores up to this.
_MIN_KOI8_SCORE = 0.25
_SAMPLE_BYTES = 20_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# This is an accented Latin letter in UTF-8, beside a small plain one. Other encodings rarely
# give these bytes.
_UTF8_ACCENT = re.compile(rb"[a-z][\xc3-\xc5][\x80-\xbf]|[\xc3-\xc5][\x80-\xbf][a-z]{2}")
_RETYPE_ADVICE = "Open it in a spreadsheet, retype the words that look wrong, and save it as xlsx."

_Guess = tuple[str, float]  # This is an encoding and its score.


class Decoding(NamedTuple):
    """The text that a file's bytes give in one encoding, and a score for how likely that is."""

    text: str
    encoding: str
    score: float = 1.0

    @property
    def is_unicode(self) -> bool:
        """Return whether the bytes are UTF or plain ASCII, and so need no guess."""
        # chardet names an old encoding for plain ASCII.
        return self.encoding.startswith("utf") or self.text.isascii()


def decode_stored_file(name: str, data: bytes, encodings: tuple[str, ...]) -> Decoding:
    """Decode a file of settings, or a copy that optseg stored, in the likeliest of `encodings`."""
    best_guess = _guess_encodings(data, encodings)[:1]
    decoding = next(_valid_decodings(data, best_guess), None)
    if decoding is None:
        raise _not_text_error(name)
    return decoding


def decode_table(
    name: str, data: bytes, user_encoding: str | None, may_refuse: bool = True
) -> Decoding:
    """Decode a table. One that is not Unicode is read in `user_encoding`, or else by a guess.

    If `may_refuse`, a guess is refused where two encodings are about equally likely, or mixed.
    """
    return _likeliest_decoding(name, data, _sample_of_words(data), user_encoding, may_refuse)


def decode_participant_text(name: str, data: bytes) -> str:
    """Decode a text for participants, such as a consent form.

    A text that is not Unicode gives a warning, and is refused if its encoding is in doubt.
    """
    advice = "save it as UTF-8, which Notepad offers under Save as"
    try:
        decoding = _likeliest_decoding(name, data, data, user_encoding=None, may_refuse=True)
    except OptsegError as error:
        raise OptsegError(
            f"{name} is not in UTF-8, and its letters are in doubt. Please {advice}."
        ) from error
    if not decoding.is_unicode:
        note = f"{_describe_decoding(name, decoding)} If those letters are wrong, {advice}."
        warnings.warn(note, stacklevel=2)
    return decoding.text


def encoding_notes(name: str, decoding: Decoding, user_encoding: str | None) -> list[str]:
    """Return a note on a file that was not Unicode, or that did not need the user's encoding.

    The first kind shows some words, so that the user can check their letters. Other files get none.
    """
    if decoding.text.isascii():
        return []
    if not decoding.is_unicode:
        return [
            f"{_describe_decoding(name, decoding)} If those letters are wrong, name the right "
            f"{option('encoding')}, or save it as xlsx or as CSV UTF-8."
        ]
    if user_encoding is not None and not user_encoding.startswith("utf"):
        needless_option = option("encoding", user_encoding)
        return [f"{name} is in {decoding.encoding}, so {needless_option} is not for it."]
    return []


def _likeliest_decoding(
    name: str, data: bytes, sample: bytes, user_encoding: str | None, may_refuse: bool
) -> Decoding:
    """Decode `data` in the encoding that best fits the running text in `sample`.

    `decode_table` explains `user_encoding` and `may_refuse`.
    """
    guesses = [
        (encoding, score * _WEIGHTS.get(encoding, _DEFAULT_WEIGHT))
        for encoding, score in _guess_encodings(sample, USUAL_ENCODINGS + _EXTRA_ENCODINGS)
    ]
    decodings = _valid_decodings(data, sorted(guesses, key=lambda guess: -guess[1]))
    best = next(decodings, None)
    if best is not None and best.is_unicode:
        return best
    if user_encoding is not None:
        return _decode_as(name, data, user_encoding)
    if may_refuse:
        _refuse_mixed_encodings(name, data)
    if best is None:
        raise _not_text_error(name)
    rivals = _rival_decodings(data, best, decodings)
    if rivals and may_refuse:
        raise _ambiguity_error(name, [best, *rivals])
    return best


def _rival_decodings(data: bytes, best: Decoding, runners_up: Iterator[Decoding]) -> list[Decoding]:
    """Return up to two decodings that give another text than the best, and are nearly as likely.

    The rivals of a weak KOI8-R are Windows' Cyrillic and Greek, whatever their scores.
    """
    if best.encoding == "koi8-r" and best.score < _MIN_KOI8_SCORE:
        return list(_valid_decodings(data, [("cp1251", 0), ("cp1253", 0)]))
    close = takewhile(lambda decoding: decoding.score > _MAX_RIVAL_SHARE * best.score, runners_up)
    return list(islice((decoding for decoding in close if decoding.text != best.text), 2))


def _refuse_mixed_encodings(name: str, data: bytes) -> None:
    """Refuse a file in which only some rows are UTF-8, since any one encoding would garble it."""
    if not _UTF8_ACCENT.search(data):
        return
    utf8_rows = []
    non_utf8_rows = []
    for row, line in enumerate(data.splitlines(), 1):
        try:
            line.decode("utf-8")
        except UnicodeDecodeError:
            non_utf8_rows.append(row)
        else:
            if _UTF8_ACCENT.search(line):
                utf8_rows.append(row)
    if utf8_rows and non_utf8_rows:
        raise OptsegError(
            f"{name} mixes encodings, as happens when files are joined: row {utf8_rows[0]} is in "
            f"UTF-8, but row {non_utf8_rows[0]} is not. {_RETYPE_ADVICE}"
        )


def _guess_encodings(data: bytes, encodings: tuple[str, ...]) -> list[_Guess]:
    """Return chardet's guesses among `encodings` with their scores, the likeliest first."""
    guesses = chardet.detect_all(
        data, True, max_bytes=MAX_BYTES, include_encodings=encodings, compat_names=False
    )
    return [(guess["encoding"] or "", guess["confidence"]) for guess in guesses]


def _valid_decodings(data: bytes, guesses: list[_Guess]) -> Iterator[Decoding]:
    """Yield the text in each guessed encoding in turn, and skip those that cannot decode it."""
    for encoding, score in guesses:
        with suppress(LookupError, UnicodeDecodeError):
            yield Decoding(data.decode(encoding), encoding, score)


def _sample_of_words(data: bytes) -> bytes:
    """Return some distinct words of a table as running text, which is what chardet learned from.

    Numbers, delimiters and the repeats in a column of categories would mislead it. The words come
    from around the first byte beyond ASCII. Plain ASCII, and marked Unicode, are returned whole.
    """
    is_marked_unicode = b"\0" in data or data.startswith(_BYTE_ORDER_MARKS)  # UTF-16 has zeros.
    if is_marked_unicode or data.isascii():
        return data
    first_high_byte = next(re.finditer(rb"[\x80-\xff]", data)).start()
    start = max(0, first_high_byte - _SAMPLE_BYTES // 4)
    stop = first_high_byte + _SAMPLE_BYTES
    # In none of the encodings is one of these bytes a part of another character.
    words = re.split(rb"[\t\n\r -/;]+", data[start:stop])
    if stop < len(data) and not all(word.isascii() for word in words[:-1]):
        words.pop()  # The last word may end halfway through a character.
    text = b" ".join(word for word in dict.fromkeys(words) if not word.isdigit())
    # What looks like a capital after a high byte may be the second half of a Japanese character.
    return re.sub(rb"(?<![\x80-\xff])[A-Z]+", lambda capitals: capitals[0].lower(), b" %s " % text)


def _decode_as(name: str, data: bytes, encoding: str) -> Decoding:
    """Decode a file in the encoding that the user named, or refuse it with the row that fails."""
    try:
        return Decoding(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        row = len(data[: error.start + 1].splitlines())
        raise OptsegError(
            f"{name} is not in {encoding}: row {row} cannot be read in it. Name another "
            f"{option('encoding')}, or leave that option out."
        ) from error


def _not_text_error(name: str) -> OptsegError:
    """Return the error for a file that no encoding can decode."""
    return OptsegError(
        f"{name} is not text or a workbook, or it is damaged. Save it as xlsx or as CSV UTF-8."
    )


def _ambiguity_error(name: str, decodings: list[Decoding]) -> OptsegError:
    """Return the error that asks for an encoding, with the words that set each decoding apart."""
    word_lists = [_non_ascii_words(decoding.text, 5000) for decoding in decodings]
    shared_words = set.intersection(*map(set, word_lists))
    choices = []
    for decoding, words in zip(decodings, word_lists, strict=True):
        examples = ", ".join([word for word in words if word not in shared_words][:4])
        choices.append(f"With {option('encoding', decoding.encoding)}, it has: {examples}.")
    return OptsegError(
        f"{name} is not in UTF-8, and its letters can be read in more than one way. "
        f"{' '.join(choices)} Give the one that is right, or save the file as xlsx or as CSV "
        "UTF-8. If none is right, the file may be in another encoding, or mix several. "
        f"{_RETYPE_ADVICE}"
    )


def _describe_decoding(name: str, decoding: Decoding) -> str:
    """Return a sentence that names the encoding in which a file was read, with example words."""
    words = ", ".join(_non_ascii_words(decoding.text, 5))
    return f"{name} is not in UTF-8, and was read as {decoding.encoding}: {words}."


def _non_ascii_words(text: str, max_words: int) -> list[str]:
    """Return the first `max_words` words that have a character beyond ASCII, without repeats."""
    matches = re.finditer(r"\w{0,20}(?:[^\x00-\x7f]\w{0,20}){1,5}", text)
    return list(dict.fromkeys(match[0] for match in islice(matches, max_words)))
