"""The pun model: low-rank changes to a sentence encoder (Hu et al., 2022), and a score per word.

One softmax runs over the words and "none", so that detection and location are one decision.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import regex

from optseg.files import resources
from optseg.models import pretrained
from optseg.models.calibration import Calibration

RANK, FIRST_LAYER, MOST_WORDS = 8, 4, 120
WEIGHTS = resources.BUNDLED / "puns.npz"
# Tokenised text has spaces around an apostrophe. Quotation marks and capitals are left out, since
# they would tell a joke's source, not whether it puns.
_TOKEN = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?i: ?['’] ?(?:s|t|d|m|re|ve|ll)\b)?|[,.?;:!]"
)


def token_spans(sentence: str) -> list[tuple[int, int]]:
    spans = [found.span() for found in _TOKEN.finditer(sentence)]
    while spans and not sentence[spans[-1][0]].isalnum():
        spans.pop()
    return spans


def tokens_of(sentence: str) -> list[str]:
    """
    >>> tokens_of("“It isn ’ t,” said TOM!")
    ['it', "isn't", ',', 'said', 'tom', '.']
    """
    plain = str.maketrans({" ": None, "’": "'", "!": "."})
    return [sentence[slice(*span)].lower().translate(plain) for span in token_spans(sentence)] + [
        "."
    ]


@dataclass(frozen=True)
class Judged:
    probability: np.ndarray  # NaN for a text with no words, or too many
    place: np.ndarray  # of the likeliest word, among the tokens


class PunModel:
    def __init__(self, stored: dict[str, np.ndarray] | None = None) -> None:
        """Without `stored` weights, it is ready to train."""
        self.encoder = pretrained.load_model(pretrained.PUN_MODEL).requires_grad_(False)
        self.tokenizer = pretrained.load_tokenizer(pretrained.PUN_MODEL)
        import torch

        self.weights = {"head": 0.002 * torch.randn(self.encoder.config.hidden_size)}
        self.weights["bias"] = torch.tensor(-3.0)
        layers = (m for layer in self.encoder.encoder.layer[FIRST_LAYER:] for m in layer.modules())
        for n, linear in enumerate(m for m in layers if isinstance(m, torch.nn.Linear)):
            self.weights[f"down_{n}"] = (
                torch.randn(linear.in_features, RANK) / (3 * linear.in_features) ** 0.5
            )
            self.weights[f"up_{n}"] = torch.zeros(RANK, linear.out_features)
            linear.register_forward_hook(partial(self._adapt, n))
        self._stored = stored or {}
        if stored is not None:
            self.weights = {name: torch.tensor(stored[name]).float() for name in self.weights}

    def _adapt(self, n: int, _: Any, inputs: tuple[Any], output: Any) -> Any:
        return output + 2 * (inputs[0] @ self.weights[f"down_{n}"]) @ self.weights[f"up_{n}"]

    def logits(self, sentences: list[list[str]]) -> Any:
        """Sentences x (no pun, then each token)."""
        import torch

        options = {"is_split_into_words": True, "padding": True, "return_tensors": "pt"}
        batch = self.tokenizer(sentences, truncation=True, **options)
        states = self.encoder(**batch).last_hidden_state
        scores = (states.float() * self.weights["head"]).sum(-1) + self.weights["bias"]
        first = torch.zeros(len(sentences), max(map(len, sentences)), dtype=torch.long)
        for row, tokens in enumerate(sentences):
            for at, token in enumerate(tokens):
                pieces = batch.word_to_tokens(row, at)
                first[row, at] = pieces.start if pieces and token[0].isalnum() else 0
        words = scores.gather(1, first).masked_fill(first == 0, -1e4)
        return torch.cat([torch.zeros(len(sentences), 1), words], dim=1)

    def scores(self, sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's log-odds of a pun before calibration, and its likeliest word's place."""
        import torch

        tokens = [tokens_of(sentence) for sentence in sentences]
        lengths = [len(own) if len(own) > 1 else 10**6 for own in tokens]
        score, place = np.full(len(tokens), np.nan), np.zeros(len(tokens), int)
        with torch.inference_mode():
            for some in pretrained.batches(lengths, "Looking for puns", 2 * MOST_WORDS):
                logits = self.logits([tokens[at] for at in some])
                score[some] = (logits[:, 1:].logsumexp(1) - logits[:, 0]).numpy()
                place[some] = logits[:, 1:].argmax(1).numpy()
        return score, place

    @property
    def calibration(self) -> Calibration:
        stored = self._stored
        return Calibration(stored["scores"], stored["log_odds"], float(stored["pun_share"]))

    def judge(self, sentences: Sequence[str]) -> Judged:
        score, place = self.scores(sentences)
        return Judged(self.calibration.probability(score), place)


@cache
def shipped() -> PunModel:
    with np.load(WEIGHTS) as stored:
        return PunModel(dict(stored))
