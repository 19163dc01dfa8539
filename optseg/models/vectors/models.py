"""Embeddings from pretrained models, of texts and of pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import Colour, Unreadable, check_file, read_picture
from optseg.models import pretrained
from optseg.models.vectors.binary import Embed


def chosen_layers(name: str, last: int, layer: int | None) -> list[int]:
    """All of them, or the one that `NAME@6` names."""
    if layer is None:
        return list(range(last + 1))
    if layer > last:
        raise OptsegError(
            f'"{name}" has layers 0 to {last}.'
            if last
            else f'"{name}" gives its last layer only. Leave out @{layer}.'
        )
    return [layer]


def of_texts(name: str, model: Any, layer: int | None) -> tuple[Embed, list[int]]:
    """The mean of an item's subword tokens, without the special ones. Layer 0 is the input's."""
    import torch

    tokenizer = pretrained.load_tokenizer(name)
    layers = chosen_layers(name, model.config.num_hidden_layers, layer)
    unknown_id = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model

    def embed(items: Sequence[str]) -> np.ndarray:
        found = np.full((len(layers), len(items), model.config.hidden_size), np.nan, np.float32)
        # With a space before it, a word has the tokens that it has within a sentence.
        texts = [" " + item for item in items]
        lengths = [len(ids) for ids in tokenizer(texts).input_ids] if texts else []
        options = {"padding": True, "return_special_tokens_mask": True, "return_tensors": "pt"}
        for some in pretrained.batches(lengths, f"Reading with {name}", tokenizer.model_max_length):
            batch = tokenizer([texts[at] for at in some], **options)
            real = batch["attention_mask"].eq(1)
            own = real & batch.pop("special_tokens_mask").eq(0)
            unknown = own & batch["input_ids"].eq(unknown_id)
            own &= ~unknown.any(1, keepdim=True)  # an unknown token says nothing of the item
            with torch.inference_mode():
                states = encoder(**batch, output_hidden_states=True).hidden_states
            sums = (torch.stack([states[n] for n in layers]) * own[..., None]).sum(2)
            found[:, some] = (sums / own.sum(1, keepdim=True)).numpy()
        return found

    return embed, layers


def of_pictures(name: str, model: Any, background: Colour | None) -> Embed:
    """A convolutional network's pooled features, or a vision transformer's first token."""
    import torch

    processor, identity = pretrained.load(name, "AutoImageProcessor"), pretrained.identity(name)
    width = getattr(model.config, "hidden_size", None) or model.config.hidden_sizes[-1]

    def compute(path: Path) -> resources.Arrays:
        picture = read_picture(path)
        # The models crop a square from the middle, which would cut into a cut-out.
        is_cut_out = picture.getchannel("A").getextrema()[0] != 255
        picture.thumbnail((1024, 1024))
        size = (round(1.15 * max(picture.size)),) * 2 if is_cut_out else picture.size
        canvas = Image.new("RGB", size, background or "white")
        canvas.paste(
            picture, ((size[0] - picture.width) // 2, (size[1] - picture.height) // 2), picture
        )
        with torch.inference_mode():
            state = model(**processor(canvas, return_tensors="pt")).last_hidden_state[0]
        return {"vector": (state.mean((1, 2)) if state.ndim == 3 else state[0]).numpy()}

    def vector(path: Path) -> np.ndarray:
        try:
            check_file(path)
            key = f"{identity} {background} {sha256_of(path)}"
            return resources.cached("seen", key, lambda: compute(path))["vector"]
        except Unreadable:
            return np.full(width, np.nan)

    def embed(files: Sequence[str]) -> np.ndarray:
        found = np.empty((1, len(files), width), np.float32)
        with progress_bar(f"Looking with {name}") as progress:
            for row, file in enumerate(files):
                found[0, row] = vector(Path(file))
                progress(row / len(files))
        return found

    return embed
