"""Embeddings from sentence-transformers models, which that library pools itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from optseg.core.errors import counted, listing
from optseg.core.progress import say
from optseg.models import pretrained
from optseg.models.vectors.binary import Embed
from optseg.models.vectors.models import chosen_layers

_INNER, _STATES = "optseg_inner_layers", "all_layer_embeddings"


def of_texts(name: str, model: Any, layer: int | None) -> tuple[Embed, list[int]]:
    """The last layer is what `encode` gives. Earlier ones pass through the same later steps."""
    last = _last_layer(model)
    layers = chosen_layers(name, last, layer)
    if inner := [number for number in layers if number != last]:
        _pool_inner_layers(model, inner)
    width = len(model.encode("a", show_progress_bar=False))
    longest = model.max_seq_length or np.inf

    def encode(texts: list[str]) -> np.ndarray:
        options = {"batch_size": len(texts), "show_progress_bar": False}
        if not inner:
            return model.encode(texts, **options)[None]
        rows = model.encode(texts, output_value=None, **options)
        each = [[*row[_INNER][:, :width], row["sentence_embedding"]] for row in rows]
        return np.array([[v.numpy() for v in row[: len(layers)]] for row in each]).swapaxes(0, 1)

    def embed(items: Sequence[str]) -> np.ndarray:
        found = np.full((len(layers), len(items), width), np.nan, np.float32)
        lengths, readable = _tokens(model, list(items))
        if cut := [f'"{items[at][:30]}..."' for at in readable if lengths[at] > longest]:
            say(
                f"Note: {name} reads only the first {longest} tokens of "
                f"{counted(len(cut), 'item')}: {listing(cut, 5)}."
            )
        sizes = [lengths[at] for at in readable]
        for some in pretrained.batches(sizes, f"Reading with {name}", max(sizes, default=0)):
            places = [readable[at] for at in some]
            found[:, places] = encode([items[at] for at in places])
        return found

    return embed, layers


def _last_layer(model: Any) -> int:
    """0 where no transformer hands its tokens on: static embeddings, a router, or CLIP."""
    if getattr(model[0], "module_output_name", None) != "token_embeddings":
        return 0
    return getattr(model.transformers_model.config, "num_hidden_layers", 0)


def _pool_inner_layers(model: Any, layers: list[int]) -> None:
    """Have `encode` also give these layers, from its one pass through the transformer."""
    import torch

    transformer, *later_steps = model
    config = model.transformers_model.config
    was_on, config.output_hidden_states = config.output_hidden_states, True

    def pooled(features: dict[str, Any]) -> Any:
        for step in later_steps:
            features = step(features)
        return features["sentence_embedding"]

    def add_layers(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
        # A step that mixes layers acts whenever it sees them, so it sees only what it did before.
        states = features.pop(_STATES)
        each = [pooled(features | {"token_embeddings": states[number]}) for number in layers]
        features[_INNER] = torch.stack(each, 1)
        if was_on:
            features[_STATES] = states

    def keep_vectors(_module: Any, _inputs: Any, features: dict[str, Any]) -> dict[str, Any]:
        # Release 6.0 splits every entry by item, and fails on those that are not one an item.
        return {key: features[key] for key in ("sentence_embedding", _INNER) if key in features}

    transformer.register_forward_hook(add_layers)
    later_steps[-1].register_forward_hook(keep_vectors)


def _tokens(model: Any, items: list[str]) -> tuple[list[int], list[int]]:
    """Each item's count of tokens, and the places of the items that have only known ones."""
    tokenizer: Any = getattr(model, "tokenizer", None)
    added = 0  # the prompt and the special tokens
    if getattr(model[0], "do_lower_case", False):
        items = [item.lower() for item in items]
    if items and hasattr(tokenizer, "unk_token_id"):  # a transformer's
        tokens = tokenizer(items, add_special_tokens=False).input_ids
        unknown = tokenizer.unk_token_id
        added = len(tokenizer(model.prompts.get(model.default_prompt_name) or "").input_ids)
    elif hasattr(tokenizer, "encode_batch"):  # that of static embeddings
        tokens = [found.tokens for found in tokenizer.encode_batch(items, add_special_tokens=False)]
        unknown = getattr(tokenizer.model, "unk_token", None)
    else:
        tokens, unknown = [item.split() for item in items], None
    readable = [at for at, own in enumerate(tokens) if own and unknown not in own]
    return [len(own) + added for own in tokens], readable
