"""How unexpected a sentence is to a causal language model."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.slow_imports import torch
from optseg.features.sentences import word_counts
from optseg.models.pretrained import batches_by_length, load_model, load_tokenizer


def surprisal(sentences: Sequence[str], model_name: str) -> np.ndarray:
    """Return each sentence's bits per word: -log2 of its probability, over its number of words.

    It is NaN for a sentence without words, or too long for the model. Refuse a model that is not
    a causal language model.
    """
    model = load_model(model_name, "AutoModelForCausalLM")
    tokenizer = load_tokenizer(model_name)
    # transformers would run BERT here too, which sees each word that it is to predict.
    trained_as = model.config.architectures or [type(model).__name__]
    start_id = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if type(model).__name__ not in trained_as or start_id is None:
        raise OptsegError(
            f'Surprisal needs a causal language model, and "{model_name}" is not one.'
        )
    tokenised = tokenizer(list(sentences), add_special_tokens=False).input_ids
    sequences = [[start_id, *token_ids] for token_ids in tokenised]
    lengths = [len(sequence) for sequence in sequences]
    max_tokens = getattr(model.config, "max_position_embeddings", 2048)
    bits = np.full(len(sentences), np.nan)
    with torch.inference_mode():
        for rows in batches_by_length(lengths, f"Reading with {model_name}", max_tokens):
            bits[rows] = _total_bits(model, [sequences[row] for row in rows], padding_id=start_id)
    return bits / np.array([count or np.nan for count in word_counts(sentences)])


def _total_bits(model: Any, sequences: list[list[int]], padding_id: int) -> list[float]:
    """Return -log2 of the probability of each sequence of token ids, given its first token."""
    longest = max(map(len, sequences))
    # Padding comes last, where it cannot affect what went before.
    ids = torch.tensor([tokens + [padding_id] * (longest - len(tokens)) for tokens in sequences])
    logits = model(ids, attention_mask=torch.ones_like(ids)).logits[:, :-1].float()
    nats_by_token = logits.logsumexp(-1) - logits.gather(-1, ids[:, 1:, None])[..., 0]
    return [
        float(nats[: len(tokens) - 1].sum() / math.log(2))
        for tokens, nats in zip(sequences, nats_by_token, strict=True)
    ]
