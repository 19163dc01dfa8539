"""Low-level properties of one picture. A pixel counts as much as it is opaque."""

import numpy as np
from PIL import Image

VERSION = 1  # raise it when a measure changes, since results are cached
SAMPLE, LONGEST_SIDE = 2**20, 512
EDGE_STEP = 10  # in L*, between a pixel's neighbours on either side

# IEC 61966-2-1. Each row is divided by its sum, so that white is exactly (1, 1, 1).
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


def _compressed(ratio: np.ndarray) -> np.ndarray:
    """CIELAB's response to a share of white."""
    return np.where(ratio > (6 / 29) ** 3, np.cbrt(ratio), ratio * (29 / 6) ** 2 / 3 + 4 / 29)


def area(picture: Image.Image) -> float:
    return float(np.dot(picture.getchannel("A").histogram(), np.arange(256)) / 255)


def measure(picture: Image.Image) -> dict[str, float]:
    """Every measure but `area`, for an RGBA picture that has some opaque pixel."""
    return _of_pixels(picture) | _of_layout(picture)


def _of_pixels(picture: Image.Image) -> dict[str, float]:
    pixels = np.asarray(picture).reshape(-1, 4)
    pixels = pixels if pixels[:, 3].all() else pixels[pixels[:, 3] > 0]
    if len(pixels) > SAMPLE:  # shrinking would average fine contrast away
        pixels = pixels[np.sort(np.random.default_rng(0).integers(len(pixels), size=SAMPLE))]
    weight = pixels[:, 3] / pixels[:, 3].sum(dtype=float)

    def mean_and_sd(values: np.ndarray) -> tuple[float, float]:
        mean = float((weight * values).sum())
        return mean, float(np.sqrt((weight * (values - mean) ** 2).sum()))

    xyz = _TO_XYZ @ _LINEAR[pixels[:, :3].T]
    luminance, contrast = mean_and_sd(xyz[1])
    x, y, z = (_compressed(xyz) * weight).sum(axis=1)
    # Hasler & Süsstrunk (2003), on the two opponent channels.
    red, green, blue = pixels[:, :3].T.astype(float)
    means, sds = zip(mean_and_sd(red - green), mean_and_sd((red + green) / 2 - blue), strict=True)
    shares = np.bincount(np.searchsorted((_LINEAR[1:] + _LINEAR[:-1]) / 2, xyz[1]), weight)
    shares = shares[shares > 0]
    return {
        "luminance": luminance,
        "contrast": contrast,
        "colour_l": 116 * y - 16,
        "colour_a": 500 * (x - y),
        "colour_b": 200 * (y - z),
        "colourfulness": np.hypot(*sds) + 0.3 * np.hypot(*means),
        "entropy": abs((shares * np.log2(shares)).sum()),
    }


def _of_layout(picture: Image.Image) -> dict[str, float]:
    from scipy import ndimage

    small = picture.copy()
    small.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    pixels = np.asarray(small)
    alpha, luminance = pixels[..., 3] / 255, _LINEAR[pixels[..., :3]] @ _TO_XYZ[1]

    # Away from transparent pixels, whose colour nobody sees.
    inside = ndimage.minimum_filter(alpha, 3)
    lightness = 116 * _compressed(luminance)
    step = np.hypot(ndimage.sobel(lightness, 0), ndimage.sobel(lightness, 1)) / 4
    edges = (inside * (step > EDGE_STEP)).sum() / max(inside.sum(), 1e-9)

    # The window keeps the picture's own borders out of the spectrum.
    window = alpha * np.outer(*(np.hanning(side + 2)[1:-1] for side in alpha.shape))
    varying = luminance - (window * luminance).sum() / max(window.sum(), 1e-12)
    power = np.abs(np.fft.fft2(window * varying)) ** 2
    cycles = np.hypot(*np.ix_(*map(np.fft.fftfreq, alpha.shape))) * max(alpha.shape)
    frequency = (power * cycles).sum() / power.sum() if power.sum() > 1e-12 else 0.0
    return {"edges": edges, "spatial_frequency": frequency}
