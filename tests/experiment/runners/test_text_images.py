"""Which glyphs are drawn, and where. None of this needs a display."""

import numpy as np
import pytest
import regex

from optseg.experiment.runners.controls import Press, text_after_press
from optseg.experiment.runners.shaping import ink_bounds, paragraph_of, shape_line
from optseg.experiment.runners.text_images import draw_text, line_spans
from optseg.experiment.runners.typefaces import (
    EM,
    family_or_substitute,
    find_family,
    has_character,
    normalise_text,
    split_by_font,
)

DEJAVU = "DejaVu Sans"  # comes with matplotlib


def family(name):
    return find_family(name) or pytest.skip(f"needs the font {name}")


def glyphs(text, font=DEJAVU):
    paragraph = paragraph_of(normalise_text(text), family(font))
    return shape_line(paragraph, 0, len(paragraph.text))[0]


def names(text, font=DEJAVU):
    return [glyph.font.get_glyph_name(glyph.number) for glyph in glyphs(text, font)]


def numbers(characters, font=DEJAVU):
    return [family(font).regular.get_nominal_glyph(ord(c)) for c in characters]


def lines(text, ems):
    paragraph = paragraph_of(text, family(DEJAVU))
    return [text[start:end] for start, end in line_spans(paragraph, ems * EM)]


ALEF, BET, GIMEL, DALET = "\u05d0\u05d1\u05d2\u05d3"


@pytest.mark.parametrize(
    ("typed", "from_the_left"),
    [
        ("ABC", "CBA"),
        ("AB 12 CD", "DC 12 BA"),
        ("AB 3.5%", "3.5% BA"),
        ("AB (CD)!", "!(DC) BA"),
        ("AB one two CD.", ".DC one two BA"),
        ("AB (one) CD", "DC (one) BA"),
        ("say AB CD to me", "say DC BA to me"),
        ("one AB CD.", ".DC BA one"),  # most of its words are Hebrew
        ("\u200eAB is it.", " BA is it."),  # a hidden mark takes the place of a space
        ("1.  AB", "BA  .1"),
        ("AB|", "|BA"),
        ("AB levels: [7]", "levels: [7] BA"),
    ],
)
def test_directions_are_mixed_as_a_reader_expects(typed, from_the_left):
    hebrew = str.maketrans("ABCD", ALEF + BET + GIMEL + DALET)  # capitals stand for Hebrew
    drawn = [glyph.number for glyph in glyphs(typed.translate(hebrew))]
    assert drawn == numbers(from_the_left.translate(hebrew))


def test_arabic_letters_join():
    # Meem alone, a ligature of lam and alef, and seen in its first form.
    assert [glyph.number for glyph in glyphs("سلام")] == numbers("\u0645\ufefc\ufeb3")
    joined, apart = (names(f"\u0628{between}\u0628") for between in ("", "\u200c"))
    assert joined == ["uniFE90", "uniFE91"] and apart[::2] == ["uni0628"] * 2


def test_a_right_to_left_form_starts_on_the_top_line_at_the_right():
    assert lines("אחת שתיים שלוש ארבע", 6) == ["אחת שתיים", "שלוש ארבע"]
    hebrew, english = (draw_text(t, DEJAVU, 30, 600, 99, centred=False) for t in ("שלום", "peace"))
    assert hebrew.left + hebrew.ink.width > 590 and english.left < 10


@pytest.mark.parametrize("font", [DEJAVU, "Noto Sans"])
@pytest.mark.parametrize("text", ["ẹ\u0301", "Ẹ\u0301", "Ọ\u0300", "ɛ\u0303\u0301", "Ж\u0301"])
def test_an_accent_with_no_composed_form_stands_clear_above_its_letter(text, font):
    *rest, mark = glyphs(text, font)
    (left, bottom, right, _), (its_left, _, its_right, its_top) = (
        ink_bounds([mark]),
        ink_bounds(rest),
    )
    assert bottom >= its_top and its_left < (left + right) / 2 < its_right


def test_a_mark_below_clears_a_descender():
    base, mark = glyphs("ŋ\u0329")
    assert ink_bounds([mark])[3] <= ink_bounds([base])[1]


def test_a_hebrew_point_is_under_its_own_letter():
    gimel, point, bet = glyphs(BET + "\u05b8" + GIMEL, "Noto Sans Hebrew")
    left, _, right, top = ink_bounds([point])
    assert (
        top < 0
        and ink_bounds([gimel])[2] < ink_bounds([bet])[0] < left < right < ink_bounds([bet])[2]
    )


def test_devanagari_forms_conjuncts_and_puts_short_i_first():
    font = "Noto Sans Devanagari"
    vowel, consonant = glyphs("कि", font)
    assert [consonant.number] == numbers("क", font) and vowel.x < consonant.x
    (conjunct,) = glyphs("क्ष", font)
    assert conjunct.number not in [0, *numbers("क्ष", font)]


def test_a_thai_tone_stands_above_the_vowel():
    consonant, vowel, tone = (ink_bounds([glyph]) for glyph in glyphs("ที่", "Noto Sans Thai"))
    assert consonant[3] < vowel[1] and vowel[3] <= tone[1]


def test_latin_letters_stay_apart():
    assert names("office") == list("office")


def test_a_word_that_the_font_lacks_goes_whole_to_another():
    hebrew, latin = family("Noto Sans Hebrew"), family("Noto Sans")
    assert split_by_font("שלום", latin)[0].family is not latin
    (word, other), *_ = split_by_font("Ẹ\u0301kọ\u0301!", hebrew)
    assert word == "Ẹ\u0301kọ\u0301" and other not in (hebrew, None)


@pytest.mark.slow
def test_no_character_that_passes_the_check_is_drawn_as_a_box():
    font = family_or_substitute(DEJAVU).regular
    everything = map(chr, [*range(0x3200), *range(0xFB00, 0x10000), *range(0xE0000, 0xE0200)])
    passed = [c for c in everything if has_character(font, c)]
    assert len(passed) > 4000
    assert [c for c in passed if any(glyph.number == 0 for glyph in glyphs("a" + c))] == []


def test_lines_break_at_spaces_and_never_within_a_latin_word():
    assert lines("one two\u00a0three four", 1) == ["one", "two\u00a0three", "four"]
    assert lines("example.org/consent", 7) == ["example.org/", "consent"]


def test_thai_without_spaces_wraps_but_keeps_vowels_with_their_consonants():
    family("Noto Sans Thai")
    text = "การเข้าร่วมเป็นไปโดยสมัครใจน้ำ" * 4
    for ems in range(3, 12):
        found = lines(text, ems)
        assert "".join(found) == text and len(found) > 3
        assert not any(regex.search(r"^[\p{M}าำะ]|[เแโใไ]$", line) for line in found)


def test_chinese_wraps_but_not_before_a_full_stop():
    assert lines("你好。再见。", 0.1) == ["你", "好。", "再", "见。"]


@pytest.mark.parametrize("pixels", [1, 1.25, 2, 8], ids=lambda n: f"{n} pixels a point")
@pytest.mark.parametrize(
    "text", ["W" * 300, "a long form " * 200, "السَّلَامُ عَلَيْكُمْ " * 30, "a" + "\u0301" * 30, "j\n" * 20]
)
def test_text_fits_its_box_at_any_resolution(text, pixels):
    width, height = round(640 * pixels), round(100 * pixels)
    ink, left, top, size = draw_text(text, DEJAVU, 40 * pixels, width, height)
    assert 0 <= left <= width - ink.width and 0 <= top <= height - ink.height
    assert ink.width > 0.75 * width or ink.height > 0.75 * height  # and is no smaller than need be
    drawn = ink.getbbox()
    assert drawn[2] - drawn[0] >= ink.width - 2 and drawn[3] - drawn[1] >= ink.height - 2


def test_items_share_a_size_and_a_baseline_and_stand_upright():
    low, tall, marked = (draw_text(text, DEJAVU, 40, 500, 80) for text in ("z", "L", "Ñ"))
    assert {(one.top + one.ink.height, one.size) for one in (low, tall, marked)} == {(54, 40)}
    rows = np.asarray(tall.ink).sum(axis=1)
    assert rows[-2] > 3 * rows[2]


@pytest.mark.parametrize("text", ["", " ", "\n\n", "\u200b", "\r\n\t"])
def test_a_blank_text_has_no_ink(text):
    assert draw_text(text, DEJAVU, 30, 200, 200).ink.getbbox() is None


def test_a_typed_sign_that_no_font_has_is_a_box_and_not_a_crash():
    assert draw_text("\U0010fffd\udc80", DEJAVU, 30, 200, 50).ink.getbbox() is not None


def test_a_typed_answer_keeps_joiners_and_drops_control_codes():
    typed = ""
    for text in ["می", "\u200c", "\r", "خواهمم"]:
        typed = text_after_press(typed, Press("text", 0, text))
    assert text_after_press(typed, Press("key", 0, "backspace")) == "می\u200cخواهم"
