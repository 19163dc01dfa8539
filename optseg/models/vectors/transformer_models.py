"""Embeddings from pretrained models, of texts and of pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.slow_imports import torch
from optseg.files.cache import Arrays, cached_arrays
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import Colour, UnreadablePicture, check_picture_file, read_picture
from optseg.models import pretrained
from optseg.models.vectors.binary import Embed


def single_layer_error(name: str, layer: int) -> OptsegError:
    """Return the error for choosing a layer of a model that gives only its last one."""
    return OptsegError(f'"{name}" gives its last layer only. Leave out @{layer}.')


def chosen_layers(name: str, last_layer: int, layer: int | None) -> list[int]:
    """Return `[layer]`, or all layers from 0 if it is None. Refuse a layer that the model lacks."""
    if layer is None:
        return list(range(last_layer + 1))
    if layer <= last_layer:
        return [layer]
    if last_layer == 0:
        raise single_layer_error(name, layer)
    raise OptsegError(f'"{name}" has layers 0 to {last_layer}.')


def text_embedder(name: str, model: Any, layer: int | None) -> tuple[Embed, list[int]]:
    """Return a function that embeds texts with a transformer, and the layers that it gives.

    A text's vector is the mean of its subword tokens, without the special ones. `layer` is the
    only layer to give, or None for all. Layer 0 is the input's.
    """
    tokenizer = pretrained.load_tokenizer(name)
    layers = chosen_layers(name, model.config.num_hidden_layers, layer)
    unknown_id = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model

    def embed_batch(texts: list[str]) -> np.ndarray:
        """Return layers x texts x dimensions, from one pass through the model."""
        batch = tokenizer(texts, padding=True, return_special_tokens_mask=True, return_tensors="pt")
        is_counted = batch["attention_mask"].eq(1) & batch.pop("special_tokens_mask").eq(0)
        # An unknown token says nothing of the text, so such a text gets NaN.
        is_unknown = is_counted & batch["input_ids"].eq(unknown_id)
        is_counted &= ~is_unknown.any(1, keepdim=True)
        with torch.inference_mode():
            states = encoder(**batch, output_hidden_states=True).hidden_states
        chosen_states = torch.stack([states[number] for number in layers])
        sums = (chosen_states * is_counted[..., None]).sum(2)
        return (sums / is_counted.sum(1, keepdim=True)).numpy()

    def embed(items: Sequence[str]) -> np.ndarray:
        """Return layers x items x dimensions. NaN marks too long an item, or an unknown token."""
        shape = len(layers), len(items), model.config.hidden_size
        embeddings = np.full(shape, np.nan, np.float32)
        # With a space before it, a word has the tokens that it has within a sentence.
        texts = [" " + item for item in items]
        lengths = [len(ids) for ids in tokenizer(texts).input_ids] if texts else []
        task = f"Reading with {name}"
        for rows in pretrained.batches_by_length(lengths, task, tokenizer.model_max_length):
            embeddings[:, rows] = embed_batch([texts[row] for row in rows])
        return embeddings

    return embed, layers


def _on_opaque_canvas(picture: Image.Image, background: Colour | None) -> Image.Image:
    """Shrink an RGBA picture to 1024 pixels at most, and centre it on the background or white.

    The models crop a square from the middle, which would cut into a cut-out. So a picture with
    any transparency gets a square canvas with a margin.
    """
    is_cut_out = picture.getchannel("A").getextrema()[0] != 255
    picture.thumbnail((1024, 1024))
    width, height = picture.size
    if is_cut_out:
        width = height = round(1.15 * max(picture.size))
    canvas = Image.new("RGB", (width, height), background or "white")
    corner = (width - picture.width) // 2, (height - picture.height) // 2
    canvas.paste(picture, corner, picture)
    return canvas


def picture_embedder(name: str, model: Any, background: Colour | None) -> Embed:
    """Return a function that embeds picture files with a vision model.

    A picture's vector is a convolutional network's pooled features, or a vision transformer's
    first token.
    """
    processor = pretrained.load_with_auto_class(name, "AutoImageProcessor")
    model_version = pretrained.version_of_model(name)
    n_dimensions = getattr(model.config, "hidden_size", None) or model.config.hidden_sizes[-1]

    def run_model(path: Path) -> Arrays:
        """Return the model's vector for one file, under the key "vector"."""
        canvas = _on_opaque_canvas(read_picture(path), background)
        with torch.inference_mode():
            state = model(**processor(canvas, return_tensors="pt")).last_hidden_state[0]
        is_convolutional = state.ndim == 3
        return {"vector": (state.mean((1, 2)) if is_convolutional else state[0]).numpy()}

    def cached_vector(path: Path) -> np.ndarray:
        """Return one file's vector, from the cache if it is there, or NaN if it is unreadable."""
        try:
            check_picture_file(path)
            key = f"{model_version} {background} {sha256_of(path)}"
            return cached_arrays("seen", key, lambda: run_model(path))["vector"]
        except UnreadablePicture:
            return np.full(n_dimensions, np.nan)

    def embed(files: Sequence[str]) -> np.ndarray:
        """Return an array of 1 layer x files x dimensions, with NaN for an unreadable file."""
        embeddings = np.empty((1, len(files), n_dimensions), np.float32)
        with progress_bar(f"Looking with {name}") as progress:
            for row, file in enumerate(files):
                embeddings[0, row] = cached_vector(Path(file))
                progress(row / len(files))
        return embeddings

    return embed
