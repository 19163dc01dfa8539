"""How unexpected a sentence is to a causal language model."""

import math
from collections.abc import Sequence

import numpy as np

from optseg.core.errors import OptsegError
from optseg.features.sentences import word_counts
from optseg.models.pretrained import batches, load_model, load_tokenizer


def surprisal(sentences: Sequence[str], name: str) -> np.ndarray:
    """Bits per word: -log2 of the whole text's probability, over its number of words."""
    model, tokenizer = load_model(name, "AutoModelForCausalLM"), load_tokenizer(name)
    import torch

    # transformers would run BERT here too, which sees each word that it is to predict.
    trained_as = model.config.architectures or [type(model).__name__]
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if type(model).__name__ not in trained_as or start is None:
        raise OptsegError(f'Surprisal needs a causal language model, and "{name}" is not one.')
    tokens = [
        [start, *ids] for ids in tokenizer(list(sentences), add_special_tokens=False).input_ids
    ]
    most = getattr(model.config, "max_position_embeddings", 2048)
    bits = np.full(len(sentences), np.nan)
    with torch.inference_mode():
        for some in batches([len(ids) for ids in tokens], f"Reading with {name}", most):
            longest = max(len(tokens[at]) for at in some)
            # Padding comes last, where it cannot affect what went before.
            ids = torch.tensor([tokens[at] + [start] * (longest - len(tokens[at])) for at in some])
            logits = model(ids, attention_mask=torch.ones_like(ids)).logits[:, :-1].float()
            nats = logits.logsumexp(-1) - logits.gather(-1, ids[:, 1:, None])[..., 0]
            for at, own in zip(some, nats, strict=True):
                bits[at] = own[: len(tokens[at]) - 1].sum() / math.log(2)
    return bits / np.array([count or np.nan for count in word_counts(sentences)])
