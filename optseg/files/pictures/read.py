"""A picture as a viewer would show it: upright, in 8-bit sRGB with transparency."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageColor, ImageOps

from optseg.core.errors import OptsegError

MAX_PIXELS = 80_000_000
MAX_BYTES = 500_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
# The key is the first letter of Pillow's mode. Every other mode is RGB.
_COLOUR_SPACE_BY_MODE = {"L": "GRAY", "I": "GRAY", "1": "GRAY", "C": "CMYK"}
_MODE_BY_COLOUR_SPACE = {"GRAY": "L", "CMYK": "CMYK"}
Colour = tuple[int, int, int]  # These are red, green and blue, from 0 to 255.


class UnreadablePicture(OptsegError):
    """The error for a picture that cannot be used. `reason` is such as "does not exist"."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} {reason}.")
        self.reason = reason


def parse_background_colour(text: str | None) -> Colour | None:
    """Return the RGB values of a background colour such as "white" or "#808080". None stays None.

    Refuse an unknown colour, and one with transparency.
    """
    if text is None:
        return None
    channels: tuple[int, ...]
    try:
        channels = ImageColor.getrgb(text.strip())
    except ValueError:
        channels = ()
    if len(channels) != 3 or max(channels) > 255:
        raise OptsegError(f'The background is "{text}". Name a colour, such as white or "#808080".')
    red, green, blue = channels
    return red, green, blue


def check_picture_file(path: Path) -> None:
    """Refuse a picture's file if it does not exist or is too large, without opening it."""
    if not path.is_file():
        raise UnreadablePicture(path, "does not exist")
    if path.stat().st_size > MAX_BYTES:
        raise UnreadablePicture(path, f"is larger than {MAX_BYTES // 10**6} MB")


def read_picture(path: Path, background: Colour | None = None) -> Image.Image:
    """Return a picture upright, in sRGB and in the mode RGBA, laid on a background if one is given.

    Raise `UnreadablePicture` for a file that is missing, damaged or too large.
    """
    check_picture_file(path)
    too_large = UnreadablePicture(path, f"has more than {MAX_PIXELS // 10**6} million pixels")
    try:
        with Image.open(path, formats=_FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise too_large
            if _has_32_bit_values(stored):
                raise UnreadablePicture(path, "has 32-bit values, whose white is unknown")
            picture = _convert_to_srgb(ImageOps.exif_transpose(stored))
    except Image.DecompressionBombError:
        raise too_large from None
    except (UnreadablePicture, MemoryError):
        raise
    except Exception as error:  # A damaged file can fail in any way.
        raise UnreadablePicture(path, "is damaged, or is not a picture") from error
    return lay_on_background(picture, background)


def _has_32_bit_values(picture: Image.Image) -> bool:
    """Return whether a picture holds floats, or integers that need more than 16 bits."""
    if picture.mode == "I":
        return picture.getextrema()[1] > 65535  # type: ignore[operator]
    return picture.mode == "F"


def lay_on_background(picture: Image.Image, background: Colour | None) -> Image.Image:
    """Return an RGBA picture laid on a plain colour, or unchanged if `background` is None."""
    if background is None:
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, background), picture)


def needs_converting(path: Path) -> bool:
    """Return whether PsychoPy would show a picture differently from how `read_picture` gives it.

    PsychoPy ignores rotation and colour profiles, and clips 16-bit grey.
    """
    with Image.open(path, formats=_FORMATS) as stored:
        is_turned = stored.getexif().get(ExifTags.Base.Orientation, 1) in range(2, 9)
        return is_turned or stored.mode.startswith("I") or _colour_profile(stored) is not None


def _colour_profile(picture: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """Return the embedded colour profile, or None if it is absent, sRGB, or ignored by viewers."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info.get("icc_profile") or b""))
    except OSError:
        return None
    colour_space = _COLOUR_SPACE_BY_MODE.get(picture.mode[0], "RGB")
    is_srgb = "srgb" in (profile.profile.profile_description or "").lower()
    fits_picture = profile.profile.xcolor_space.strip() == colour_space
    return profile if fits_picture and not is_srgb else None


def _convert_to_srgb(picture: Image.Image) -> Image.Image:
    """Return a picture in 8-bit sRGB and the mode RGBA, without its metadata."""
    profile = _colour_profile(picture)
    if picture.mode.startswith("I"):  # Pillow's own conversion would clip at 255.
        values = np.asarray(picture)
        is_opaque = values != picture.info.get("transparency", -1)
        layers = np.dstack([np.rint(values.clip(0) / 257), 255 * is_opaque])
        picture = Image.fromarray(layers.astype(np.uint8))
    converted = picture.convert("RGBA")
    if profile is not None:
        mode = _MODE_BY_COLOUR_SPACE.get(profile.profile.xcolor_space, "RGB")
        srgb = ImageCms.createProfile("sRGB")
        colours = ImageCms.buildTransform(profile, srgb, mode, "RGB").apply(picture.convert(mode))
        converted = Image.merge("RGBA", [*colours.split(), converted.getchannel("A")])
    converted.info.clear()
    return converted
