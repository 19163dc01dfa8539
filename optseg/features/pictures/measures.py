"""Low-level properties of one picture. A pixel counts as much as it is opaque."""

import numpy as np
import scipy
from PIL import Image

VERSION = 1  # Raise it when a measure changes, since results are cached.
MAX_SAMPLED_PIXELS = 2**20
MAX_SIDE_PIXELS = 512  # for the measures of layout
MIN_EDGE_STEP = 10  # in L*, between a pixel's neighbours on either side

# IEC 61966-2-1. Each row is divided by its sum, so that white is exactly (1, 1, 1).
_RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)
_RGB_TO_XYZ /= _RGB_TO_XYZ.sum(axis=1, keepdims=True)
_SRGB_LEVELS = np.arange(256) / 255
_LINEAR_LIGHT_OF_LEVEL = np.where(
    _SRGB_LEVELS <= 0.04045, _SRGB_LEVELS / 12.92, ((_SRGB_LEVELS + 0.055) / 1.055) ** 2.4
)


def _cielab_response(ratio: np.ndarray) -> np.ndarray:
    """Return CIELAB's function f, roughly the cube root, of X, Y or Z as a share of white's."""
    return np.where(ratio > (6 / 29) ** 3, np.cbrt(ratio), ratio * (29 / 6) ** 2 / 3 + 4 / 29)


def opaque_area(picture: Image.Image) -> float:
    """Return an RGBA picture's number of pixels, with each counted as much as it is opaque."""
    return float(np.dot(picture.getchannel("A").histogram(), np.arange(256)) / 255)


def measure(picture: Image.Image) -> dict[str, float]:
    """Return every measure but `area`, by name, for an RGBA picture that has some opaque pixel."""
    return _pixel_measures(picture) | _layout_measures(picture)


def _visible_pixels(picture: Image.Image) -> np.ndarray:
    """Return the pixels that are not wholly transparent as rows of RGBA, or a sample of them."""
    pixels = np.asarray(picture).reshape(-1, 4)
    if not pixels[:, 3].all():
        pixels = pixels[pixels[:, 3] > 0]
    if len(pixels) > MAX_SAMPLED_PIXELS:  # Shrinking would average fine contrast away.
        sample = np.random.default_rng(0).integers(len(pixels), size=MAX_SAMPLED_PIXELS)
        pixels = pixels[np.sort(sample)]
    return pixels


def _weighted_mean_and_sd(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the mean and the SD of the values, for weights that sum to 1."""
    mean = float((weights * values).sum())
    return mean, float(np.sqrt((weights * (values - mean) ** 2).sum()))


def _pixel_measures(picture: Image.Image) -> dict[str, float]:
    """Return the measures that ignore where pixels are: luminance, contrast, colour and entropy."""
    pixels = _visible_pixels(picture)
    weights = pixels[:, 3] / pixels[:, 3].sum(dtype=float)
    xyz = _RGB_TO_XYZ @ _LINEAR_LIGHT_OF_LEVEL[pixels[:, :3].T]
    luminance, contrast = _weighted_mean_and_sd(xyz[1], weights)
    mean_fx, mean_fy, mean_fz = (_cielab_response(xyz) * weights).sum(axis=1)
    return {
        "luminance": luminance,
        "contrast": contrast,
        "colour_l": 116 * mean_fy - 16,
        "colour_a": 500 * (mean_fx - mean_fy),
        "colour_b": 200 * (mean_fy - mean_fz),
        "colourfulness": _colourfulness(pixels, weights),
        "entropy": _grey_level_entropy(xyz[1], weights),
    }


def _colourfulness(pixels: np.ndarray, weights: np.ndarray) -> float:
    """Return Hasler and Süsstrunk's (2003) colourfulness, from the two opponent channels."""
    red, green, blue = pixels[:, :3].T.astype(float)
    red_green_mean, red_green_sd = _weighted_mean_and_sd(red - green, weights)
    yellow_blue_mean, yellow_blue_sd = _weighted_mean_and_sd((red + green) / 2 - blue, weights)
    return np.hypot(red_green_sd, yellow_blue_sd) + 0.3 * np.hypot(red_green_mean, yellow_blue_mean)


def _grey_level_entropy(luminance: np.ndarray, weights: np.ndarray) -> float:
    """Return the entropy, in bits, of the pixels' luminance when it is rounded to 256 greys."""
    level_boundaries = (_LINEAR_LIGHT_OF_LEVEL[1:] + _LINEAR_LIGHT_OF_LEVEL[:-1]) / 2
    shares = np.bincount(np.searchsorted(level_boundaries, luminance), weights)
    shares = shares[shares > 0]
    return abs((shares * np.log2(shares)).sum())


def _layout_measures(picture: Image.Image) -> dict[str, float]:
    """Return `edges` and `spatial_frequency`, measured on a copy of at most 512 pixels a side."""
    small = picture.copy()
    small.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS), Image.Resampling.LANCZOS)
    pixels = np.asarray(small)
    opacity = pixels[..., 3] / 255
    luminance = _LINEAR_LIGHT_OF_LEVEL[pixels[..., :3]] @ _RGB_TO_XYZ[1]
    return {
        "edges": _edge_density(luminance, opacity),
        "spatial_frequency": _mean_spatial_frequency(luminance, opacity),
    }


def _edge_density(luminance: np.ndarray, opacity: np.ndarray) -> float:
    """Return the share of pixels at which lightness changes sharply, by Sobel's filter."""
    # Pixels beside transparent ones do not count, since nobody sees the colour of those.
    weights = scipy.ndimage.minimum_filter(opacity, 3)
    lightness = 116 * _cielab_response(luminance)
    step = np.hypot(scipy.ndimage.sobel(lightness, 0), scipy.ndimage.sobel(lightness, 1)) / 4
    return (weights * (step > MIN_EDGE_STEP)).sum() / max(weights.sum(), 1e-9)


def _mean_spatial_frequency(luminance: np.ndarray, opacity: np.ndarray) -> float:
    """Return the power-weighted mean frequency in cycles per picture, or 0 for a uniform one."""
    height, width = opacity.shape
    # The window keeps the picture's own borders out of the spectrum.
    window = opacity * np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1])
    mean_luminance = (window * luminance).sum() / max(window.sum(), 1e-12)
    power = np.abs(np.fft.fft2(window * (luminance - mean_luminance))) ** 2
    cycles_per_pixel = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.fftfreq(width))
    cycles = cycles_per_pixel * max(height, width)
    return (power * cycles).sum() / power.sum() if power.sum() > 1e-12 else 0.0
