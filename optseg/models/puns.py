"""The pun model: low-rank changes to a sentence encoder (Hu et al., 2022), and a score per word.

One softmax runs over the words and "none", so that detection and location are one decision.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import regex

from optseg.core.slow_imports import torch
from optseg.files import resources
from optseg.models import pretrained
from optseg.models.calibration import Calibration

ADAPTER_RANK = 8
FIRST_ADAPTED_LAYER = 4
MAX_SENTENCE_WORDS = 120
WEIGHTS_PATH = resources.BUNDLED_DATA / "puns.npz"
# Tokenised text has spaces around an apostrophe. Quotation marks and capitals are left out, since
# they would tell a joke's source, not whether it puns.
_TOKEN = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?i: ?['’] ?(?:s|t|d|m|re|ve|ll)\b)?|[,.?;:!]"
)
_TO_PLAIN_TOKEN = str.maketrans({" ": None, "’": "'", "!": "."})


def token_spans(sentence: str) -> list[tuple[int, int]]:
    """Return where each word and punctuation mark starts and ends, up to the last word."""
    spans = [match.span() for match in _TOKEN.finditer(sentence)]
    while spans and not sentence[spans[-1][0]].isalnum():
        spans.pop()
    return spans


def tokens_of(sentence: str) -> list[str]:
    """Return a sentence's tokens as the pun model reads them: in lower case, and ending in ".".

    >>> tokens_of("“It isn ’ t,” said TOM!")
    ['it', "isn't", ',', 'said', 'tom', '.']
    """
    tokens = [sentence[start:end] for start, end in token_spans(sentence)]
    return [token.lower().translate(_TO_PLAIN_TOKEN) for token in tokens] + ["."]


@dataclass(frozen=True)
class PunPredictions:
    """What the pun model makes of some sentences, with one entry for each."""

    probability: np.ndarray  # of a pun; NaN for a text with no words, or too many
    token_index: np.ndarray  # the index, among the sentence's tokens, of the likeliest punning word


class PunModel:
    """A frozen sentence encoder, with trained adapters and a head that scores each word."""

    def __init__(self, stored: dict[str, np.ndarray] | None = None) -> None:
        """Load the encoder, and attach the `stored` weights, or else random ones for training."""
        self.encoder = pretrained.load_model(pretrained.PUN_MODEL).requires_grad_(False)
        self.tokenizer = pretrained.load_tokenizer(pretrained.PUN_MODEL)
        self.weights = {
            "head": 0.002 * torch.randn(self.encoder.config.hidden_size),
            "bias": torch.tensor(-3.0),
        }
        linear_modules = [
            module
            for layer in self.encoder.encoder.layer[FIRST_ADAPTED_LAYER:]
            for module in layer.modules()
            if isinstance(module, torch.nn.Linear)
        ]
        for number, linear in enumerate(linear_modules):
            random_weights = torch.randn(linear.in_features, ADAPTER_RANK)
            self.weights[f"down_{number}"] = random_weights / (3 * linear.in_features) ** 0.5
            self.weights[f"up_{number}"] = torch.zeros(ADAPTER_RANK, linear.out_features)
            linear.register_forward_hook(partial(self._add_adapter_output, number))
        self._stored_arrays = stored or {}
        if stored is not None:
            self.weights = {name: torch.tensor(stored[name]).float() for name in self.weights}

    def _add_adapter_output(
        self, adapter_number: int, _module: Any, inputs: tuple[Any], output: Any
    ) -> Any:
        """Return a linear module's output plus its low-rank adapter's. This is a forward hook."""
        down = self.weights[f"down_{adapter_number}"]
        up = self.weights[f"up_{adapter_number}"]
        return output + 2 * (inputs[0] @ down) @ up

    def logits(self, sentences: list[list[str]]) -> Any:
        """Return a tensor with a row for each tokenised sentence: 0 for "no pun", then its tokens.

        A word has the logit of its first subword. Punctuation and padding have a very low one.
        """
        batch = self.tokenizer(
            sentences, truncation=True, is_split_into_words=True, padding=True, return_tensors="pt"
        )
        states = self.encoder(**batch).last_hidden_state
        subword_logits = (states.float() * self.weights["head"]).sum(-1) + self.weights["bias"]
        # Subword 0 is the start token, so 0 can stand for "not a word".
        first_subwords = torch.zeros(len(sentences), max(map(len, sentences)), dtype=torch.long)
        for row, tokens in enumerate(sentences):
            for position, token in enumerate(tokens):
                subwords = batch.word_to_tokens(row, position)
                if subwords and token[0].isalnum():
                    first_subwords[row, position] = subwords.start
        word_logits = subword_logits.gather(1, first_subwords)
        word_logits = word_logits.masked_fill(first_subwords == 0, -1e4)
        return torch.cat([torch.zeros(len(sentences), 1), word_logits], dim=1)

    def scores(self, sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return each sentence's uncalibrated log-odds of a pun, and its likeliest token's index.

        The log-odds are NaN for a text with no words, or too many.
        """
        tokenised = [tokens_of(sentence) for sentence in sentences]
        max_tokens = 2 * MAX_SENTENCE_WORDS
        # A text without words counts as too long, so that it is left out as well.
        lengths = [len(tokens) if len(tokens) > 1 else max_tokens + 1 for tokens in tokenised]
        log_odds = np.full(len(sentences), np.nan)
        token_indices = np.zeros(len(sentences), int)
        with torch.inference_mode():
            for rows in pretrained.batches_by_length(lengths, "Looking for puns", max_tokens):
                logits = self.logits([tokenised[row] for row in rows])
                log_odds[rows] = (logits[:, 1:].logsumexp(1) - logits[:, 0]).numpy()
                token_indices[rows] = logits[:, 1:].argmax(1).numpy()
        return log_odds, token_indices

    @property
    def calibration(self) -> Calibration:
        """Return the conversion from scores to probabilities that was stored with the weights."""
        arrays = self._stored_arrays
        return Calibration(arrays["scores"], arrays["log_odds"], float(arrays["pun_share"]))

    def predict(self, sentences: Sequence[str]) -> PunPredictions:
        """Return each sentence's probability of holding a pun, and its likeliest punning word."""
        log_odds, token_indices = self.scores(sentences)
        return PunPredictions(self.calibration.probability(log_odds), token_indices)


@cache
def bundled_pun_model() -> PunModel:
    """Load the pun model with the trained weights that come with optseg."""
    with np.load(WEIGHTS_PATH) as stored:
        return PunModel(dict(stored))
