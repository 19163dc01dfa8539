"""A picture as a viewer would show it: upright, in 8-bit sRGB with transparency."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageColor, ImageOps

from optseg.core.errors import OptsegError

MOST_PIXELS, MOST_BYTES = 80_000_000, 500_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
Colour = tuple[int, int, int]


class Unreadable(OptsegError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} {reason}.")
        self.reason = reason


def colour_of(text: str | None) -> Colour | None:
    if text is None:
        return None
    try:
        red, green, blue, *alpha = ImageColor.getrgb(text.strip())
    except ValueError:
        alpha = [0]
    if alpha or max(red, green, blue) > 255:
        raise OptsegError(f'The background is "{text}". Name a colour, such as white or "#808080".')
    return red, green, blue


def check_file(path: Path) -> None:
    if not path.is_file():
        raise Unreadable(path, "does not exist")
    if path.stat().st_size > MOST_BYTES:
        raise Unreadable(path, f"is larger than {MOST_BYTES // 10**6} MB")


def read_picture(path: Path, background: Colour | None = None) -> Image.Image:
    check_file(path)
    too_large = Unreadable(path, f"has more than {MOST_PIXELS // 10**6} million pixels")
    try:
        with Image.open(path, formats=_FORMATS) as stored:
            if stored.width * stored.height > MOST_PIXELS:
                raise too_large
            if stored.mode == "F" or (stored.mode == "I" and stored.getextrema()[1] > 65535):  # type: ignore[operator]
                raise Unreadable(path, "has 32-bit values, whose white is unknown")
            picture = _in_srgb(ImageOps.exif_transpose(stored))
    except Image.DecompressionBombError:
        raise too_large from None
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise Unreadable(path, "is damaged, or is not a picture") from error
    return on_background(picture, background)


def on_background(picture: Image.Image, background: Colour | None) -> Image.Image:
    if background is None:
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, background), picture)


def needs_converting(path: Path) -> bool:
    """Whether PsychoPy, which ignores rotation and colour profiles and clips 16-bit grey, would
    show something else than `read_picture` gives."""
    with Image.open(path, formats=_FORMATS) as stored:
        is_turned = stored.getexif().get(ExifTags.Base.Orientation, 1) in range(2, 9)
        return is_turned or stored.mode.startswith("I") or _profile(stored) is not None


def _profile(picture: Image.Image) -> ImageCms.ImageCmsProfile | None:
    """The embedded profile, unless it is sRGB or one that viewers would ignore."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info.get("icc_profile") or b""))
    except OSError:
        return None
    space = {"L": "GRAY", "I": "GRAY", "1": "GRAY", "C": "CMYK"}.get(picture.mode[0], "RGB")
    is_srgb = "srgb" in (profile.profile.profile_description or "").lower()
    return None if is_srgb or profile.profile.xcolor_space.strip() != space else profile


def _in_srgb(picture: Image.Image) -> Image.Image:
    profile = _profile(picture)
    if picture.mode.startswith("I"):  # Pillow's own conversion would clip at 255
        values = np.asarray(picture)
        opaque = values != picture.info.get("transparency", -1)
        layers = np.dstack([np.rint(values.clip(0) / 257), 255 * opaque])
        picture = Image.fromarray(layers.astype(np.uint8))
    shown = picture.convert("RGBA")
    if profile is not None:
        mode = {"GRAY": "L", "CMYK": "CMYK"}.get(profile.profile.xcolor_space, "RGB")
        srgb = ImageCms.createProfile("sRGB")
        colours = ImageCms.buildTransform(profile, srgb, mode, "RGB").apply(picture.convert(mode))
        shown = Image.merge("RGBA", [*colours.split(), shown.getchannel("A")])
    shown.info.clear()
    return shown
