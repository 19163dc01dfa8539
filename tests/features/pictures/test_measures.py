"""Pictures with known answers."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from optseg import OptsegError, annotate
from optseg.features.pictures import UNITS, measures


@pytest.fixture
def measured(tmp_path):
    def measured(picture, name="p.png", background=None, **options):
        if isinstance(picture, np.ndarray):
            picture = Image.fromarray(picture.round().astype(np.uint8))
        picture.save(tmp_path / name, **options)
        return annotate([str(tmp_path / name)], list(UNITS), background=background).iloc[0]

    return measured


def halves(left, right, mode="RGB"):
    picture = Image.new(mode, (40, 20), left)
    picture.paste(Image.new(mode, (20, 20), right), (20, 0))
    return picture


@pytest.mark.parametrize(
    ("colour", "luminance", "lab"),
    [
        ("white", 1, (100, 0, 0)),
        ("black", 0, (0, 0, 0)),
        ("#808080", 0.2159, (53.59, 0, 0)),
        ("red", 0.2126, (53.24, 80.09, 67.20)),
        ("lime", 0.7152, (87.73, -86.18, 83.18)),
        ("blue", 0.0722, (32.30, 79.19, -107.86)),
    ],
)
def test_plain_colours_have_their_published_values(measured, colour, luminance, lab):
    found = measured(Image.new("RGB", (9, 7), colour))
    assert found["luminance"] == luminance and found["area"] == 63
    assert list(found[["colour_l", "colour_a", "colour_b"]]) == pytest.approx(lab, abs=0.03)
    assert list(found[["contrast", "edges", "spatial_frequency", "entropy"]]) == [0, 0, 0, 0]


def test_two_halves(measured):
    found = measured(halves("black", "white"))
    assert list(found[["luminance", "contrast", "entropy", "colourfulness"]]) == [0.5, 0.5, 1, 0]
    assert found["edges"] == 2 / 40
    # Red less green is 255 or -255, and yellow less blue is 127.5 throughout.
    assert measured(halves("red", "lime"))["colourfulness"] == pytest.approx(255 + 0.3 * 127.5)
    assert measured(np.tile(np.arange(256.0), (4, 1)))["entropy"] == 8


@pytest.mark.parametrize(("cycles", "side", "turned"), [(8, 128, 0), (30, 128, 1), (20, 1500, 0)])
def test_a_grating_has_its_own_frequency_and_contrast(measured, cycles, side, turned):
    light = 0.5 + 0.3 * np.sin(2 * np.pi * cycles * np.arange(side) / side)
    found = measured(
        np.rot90(np.tile(255 * (1.055 * light ** (1 / 2.4) - 0.055), (side, 1)), turned)
    )
    assert found["spatial_frequency"] == pytest.approx(cycles, rel=0.01)
    assert list(found[["luminance", "contrast"]]) == pytest.approx([0.5, 0.3 / 2**0.5], abs=0.002)


def test_fine_contrast_survives_in_a_large_picture(measured):
    assert measured(255.0 * (np.indices((1200, 1200)).sum(axis=0) % 2))["contrast"] == 0.5


def test_hidden_colours_never_count_and_a_background_does(measured):
    first, second = (
        measured(halves("red", hidden, "RGBA")) for hidden in ("#00000000", "#ffff0000")
    )
    assert first.equals(second) and list(first[["luminance", "edges", "area"]]) == [0.2126, 0, 400]
    shown = measured(halves("black", "#ff000000", "RGBA"), background="white")
    assert list(shown[["luminance", "contrast", "area"]]) == [0.5, 0.5, 400]
    with pytest.raises(OptsegError, match='background is "whiet"'):
        measured(halves("red", "red"), background="whiet")


@pytest.mark.slow
def test_every_way_of_storing_a_picture_gives_the_same(measured):
    grey = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)
    plain, (exif := Image.Exif())[274] = Image.fromarray(grey), 8
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    expected = measured(plain.convert("RGB"))[list(UNITS)]
    for picture, name, options in [
        *((plain.convert(mode), "p.png", {}) for mode in ("L", "LA", "P")),
        *((deep, name, {}) for name in ("p.png", "p.tif")),
        (plain.convert("CMYK"), "p.tiff", {}),
        (plain, "p.gif", {}),
        (plain.transpose(Image.Transpose.ROTATE_270), "p.png", {"exif": exif}),
    ]:
        assert measured(picture, name, **options)[list(UNITS)].equals(expected), picture.mode
    inks = measured(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "p.jpg")
    assert inks["colour_a"] == pytest.approx(80, abs=1)
    palette = halves("white", "black").quantize()
    assert measured(palette, transparency=palette.getpixel((39, 0)))["luminance"] == 1


def test_a_colour_profile_is_applied(measured):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "test".encode("utf-16-be"))
    red = Image.new("RGB", (4, 4), "red")
    assert measured(red, icc_profile=swapped)["luminance"] == pytest.approx(0.0722, abs=0.002)


def test_broken_and_huge_files_are_named(photos):
    whole = (photos / "dogs/0.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 10_000, 10_000) + whole[24:29]
    huge = whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
    for name, content in {"cut.png": whole[:900], "empty.jpg": b"", "huge.png": huge}.items():
        (photos / name).write_bytes(content)
    Image.new("RGBA", (5, 5)).save(photos / "clear.png")
    names = (
        "clear.png is wholly.*cut.png is damaged.*empty.jpg is damaged.*huge.png has more than 80"
    )
    with pytest.warns(UserWarning, match=names):
        table = annotate(photos, "luminance")
    assert len(table) == 28 and table["luminance"].isna().sum() == 4


def test_a_picture_is_measured_once_until_it_changes(photos, empty_cache, monkeypatch):
    calls, measure = [], measures.measure
    monkeypatch.setattr(measures, "measure", lambda picture: calls.append(1) or measure(picture))
    before = annotate(photos, "area")
    Image.new("L", (2, 3)).save(photos / before["picture"][0])
    assert list(annotate(photos, "area")["area"][:2]) == [6, 1200] and len(calls) == 25
