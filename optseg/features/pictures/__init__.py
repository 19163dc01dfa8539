"""Picture files: finding, reading, measuring and copying them."""

# The measures of a picture, each with its unit. The cache stores their values in this order.
UNITS = {
    "luminance": "mean relative luminance, 0 to 1",
    "contrast": "RMS: the SD of luminance",
    "colour_l": "mean L*, 0 black to 100 white",
    "colour_a": "mean a*, green to red",
    "colour_b": "mean b*, blue to yellow",
    "colourfulness": "0 grey to over 100 vivid",
    "edges": "share of pixels on an edge",
    "spatial_frequency": "mean cycles per picture",
    "entropy": "bits, of 256 grey levels",
    "area": "opaque pixels",
}
