"""Embeddings from sentence-transformers models, which that library pools itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from optseg.core.errors import counted, listing
from optseg.core.progress import announce
from optseg.core.slow_imports import torch
from optseg.models import pretrained
from optseg.models.vectors.binary import Embed
from optseg.models.vectors.transformer_models import chosen_layers

# Keys in the dictionary that a model's modules hand on: optseg's own, and the library's.
_INNER_LAYERS_KEY = "optseg_inner_layers"
_ALL_STATES_KEY = "all_layer_embeddings"


def text_embedder(name: str, model: Any, layer: int | None) -> tuple[Embed, list[int]]:
    """Return a function that embeds texts with a sentence model, and the layers that it gives.

    `layer` is the only layer to give, or None for all. The last layer is what the model's `encode`
    gives. Earlier ones pass through the same pooling and later modules.
    """
    last_layer = _last_layer(model)
    layers = chosen_layers(name, last_layer, layer)
    inner_layers = [number for number in layers if number != last_layer]
    if inner_layers:
        _pool_inner_layers(model, inner_layers)
    n_dimensions = len(model.encode("a", show_progress_bar=False))
    max_tokens = model.max_seq_length or np.inf

    def embed_batch(texts: list[str]) -> np.ndarray:
        """Return layers x texts x dimensions, from one pass through the model."""
        options = {"batch_size": len(texts), "show_progress_bar": False}
        if not inner_layers:
            return model.encode(texts, **options)[None]
        by_text = []
        for output in model.encode(texts, output_value=None, **options):
            vectors = list(output[_INNER_LAYERS_KEY][:, :n_dimensions])
            if last_layer in layers:
                vectors.append(output["sentence_embedding"])
            by_text.append([vector.numpy() for vector in vectors])
        return np.array(by_text).swapaxes(0, 1)

    def embed(items: Sequence[str]) -> np.ndarray:
        """Return layers x items x dimensions, with NaN for an item with an unknown token or none.

        The user is told of items that are so long that the model reads only their start.
        """
        embeddings = np.full((len(layers), len(items), n_dimensions), np.nan, np.float32)
        token_counts, readable_rows = _count_tokens(model, list(items))
        too_long = [
            f'"{items[row][:30]}..."' for row in readable_rows if token_counts[row] > max_tokens
        ]
        if too_long:
            announce(
                f"Note: {name} reads only the first {max_tokens} tokens of "
                f"{counted(len(too_long), 'item')}: {listing(too_long, 5)}."
            )
        lengths = [token_counts[row] for row in readable_rows]
        task = f"Reading with {name}"
        for batch in pretrained.batches_by_length(lengths, task, max(lengths, default=0)):
            rows = [readable_rows[index] for index in batch]
            embeddings[:, rows] = embed_batch([items[row] for row in rows])
        return embeddings

    return embed, layers


def _last_layer(model: Any) -> int:
    """Return the number of a sentence model's last transformer layer.

    It is 0 where no transformer hands its tokens on: for static embeddings, a router, or CLIP.
    """
    if getattr(model[0], "module_output_name", None) != "token_embeddings":
        return 0
    return getattr(model.transformers_model.config, "num_hidden_layers", 0)


def _pool_inner_layers(model: Any, layers: list[int]) -> None:
    """Add hooks to a model, so that its `encode` also pools these layers, in its one pass."""
    transformer, *later_modules = model
    config = model.transformers_model.config
    gave_all_states_before = config.output_hidden_states
    config.output_hidden_states = True

    def pool(features: dict[str, Any]) -> Any:
        """Pass token embeddings through the later modules, and return the sentence embeddings."""
        for module in later_modules:
            features = module(features)
        return features["sentence_embedding"]

    def add_inner_layers(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
        """Add the pooled inner layers to the transformer's output. This is a forward hook."""
        # A module that mixes layers acts whenever it sees them, so it sees only what it did before.
        states = features.pop(_ALL_STATES_KEY)
        pooled = [pool(features | {"token_embeddings": states[number]}) for number in layers]
        features[_INNER_LAYERS_KEY] = torch.stack(pooled, 1)
        if gave_all_states_before:
            features[_ALL_STATES_KEY] = states

    def keep_only_vectors(_module: Any, _inputs: Any, features: dict[str, Any]) -> dict[str, Any]:
        """Return the last module's output with only the pooled vectors. This is a forward hook."""
        # Release 6.0 splits every entry by item, and fails on those that are not one an item.
        keys = ("sentence_embedding", _INNER_LAYERS_KEY)
        return {key: features[key] for key in keys if key in features}

    transformer.register_forward_hook(add_inner_layers)
    later_modules[-1].register_forward_hook(keep_only_vectors)


def _count_tokens(model: Any, items: list[str]) -> tuple[list[int], list[int]]:
    """Return each item's number of tokens, and the indices of the items that the model can read.

    The numbers include the prompt and the special tokens. The model can read an item that has
    some tokens, none of which is unknown.
    """
    tokenizer: Any = getattr(model, "tokenizer", None)
    n_added_tokens = 0
    if getattr(model[0], "do_lower_case", False):
        items = [item.lower() for item in items]
    if items and hasattr(tokenizer, "unk_token_id"):  # a transformer's tokenizer
        tokenised = tokenizer(items, add_special_tokens=False).input_ids
        unknown_token = tokenizer.unk_token_id
        prompt = model.prompts.get(model.default_prompt_name) or ""
        n_added_tokens = len(tokenizer(prompt).input_ids)
    elif hasattr(tokenizer, "encode_batch"):  # the tokenizer of static embeddings
        encodings = tokenizer.encode_batch(items, add_special_tokens=False)
        tokenised = [encoding.tokens for encoding in encodings]
        unknown_token = getattr(tokenizer.model, "unk_token", None)
    else:
        tokenised = [item.split() for item in items]
        unknown_token = None
    readable_rows = [
        row for row, tokens in enumerate(tokenised) if tokens and unknown_token not in tokens
    ]
    return [len(tokens) + n_added_tokens for tokens in tokenised], readable_rows
