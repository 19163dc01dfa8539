"""Train the pun model that comes with optseg, into optseg/data. It takes some minutes on a CPU.

python training/puns.py DATA/puns
python training/puns.py DATA/puns calibrate  # keep the weights, and fit only their calibration

A model that sees only jokes and proverbs learns their style, and flags most ordinary sentences. So
it also sees WordNet's examples, and puns whose word has been swapped for one with a single reading.
"""

import random
import sys
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import torch
from wordfreq import zipf_frequency

from optseg.core.progress import progress_bar
from optseg.models.calibration import calibrate
from optseg.models.puns import WEIGHTS_PATH, PunModel, tokens_of
from optseg.models.wordnet import load_wordnet

FOLDS, EPOCHS, BATCH = 5, 3, 16
RATE = 5e-4  # at twice this, a run may diverge
PLAIN_PER_EPOCH, SWAPPED_SHARE = 1500, 0.4
FALSE_FLAGS = 0.045  # of unseen plain examples reach a probability of one half
UNSEEN = 2000  # WordNet's examples that are kept out of training
NONE, SOMEWHERE = -1, -2
_JOINTS = [["."], [",", "but"], [",", "so"], ["and"], ["because"], ["when"]]


class Example(NamedTuple):
    tokens: list[str]
    place: int  # of the pun's word; or NONE, or SOMEWHERE
    weight: float = 1

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    @property
    def key(self) -> str:
        """The same for two copies of a sentence, however each is punctuated."""
        return "".join(filter(str.isalnum, "".join(self.tokens)))


def located(words: list[str], number: int) -> Example:
    """`number` counts the file's own words from 1."""
    return Example(tokens_of(" ".join(words)), len(tokens_of(" ".join(words[:number]))) - 2)


def semeval(folder: Path, kind: str) -> list[Example]:
    gold = (folder / f"semeval2017/subtask2-{kind}-test.gold").read_text("utf-8").split()
    numbers = {
        id: int(word.rpartition("_")[2]) for id, word in zip(gold[::2], gold[1::2], strict=True)
    }
    texts = ElementTree.parse(folder / f"semeval2017/subtask1-{kind}-test.xml").getroot()
    return [located([word.text for word in text], numbers.get(text.get("id"), 0)) for text in texts]


def semeval_fold(folder: Path, fold: int) -> tuple[list[Example], list[Example]]:
    """What to train on, and the homographic sentences that are held out."""
    examples = semeval(folder, "homographic")
    test = [one for one in examples if zlib.crc32(one.key.encode()) % FOLDS == fold]
    others = [one for one in semeval(folder, "heterographic") if one.place == NONE]
    held_out = {one.key for one in test}
    unique = {one.key: one for one in others + examples}
    return [one for key, one in unique.items() if key not in held_out], test


def halves(held_out: list[Example]) -> tuple[list[Example], list[Example]]:
    """One to fit the calibration to, and one to check it on."""
    first, second = (
        [one for one in held_out if zlib.crc32(one.key.encode()) // FOLDS % 2 == half]
        for half in (0, 1)
    )
    return first, second


def wordnet_examples(rng: random.Random) -> tuple[list[list[str]], list[str]]:
    """The tokens of those to train on, and the texts of the unseen."""
    texts = sorted({text for sense in load_wordnet().all_synsets() for text in sense.examples()})
    plain = [tokens for tokens in map(tokens_of, texts) if len(tokens) >= 8]
    rng.shuffle(plain)
    return plain[UNSEEN:], [" ".join(tokens) for tokens in plain[:UNSEEN]]


@cache
def stand_ins(word: str) -> list[str]:
    """Common words of like meaning, with the same ending."""
    found = set()
    for pos in "nvar":
        if not (base := load_wordnet().morphy(word, pos)):
            continue
        ending = next((e for e in ("ing", "ed", "s") if word != base and word.endswith(e)), "")
        for sense in load_wordnet().synsets(base, pos)[:3]:
            near = [sense, *sense.hypernyms(), *sense.similar_tos()]
            for name in (name for other in near for name in other.lemma_names()):
                stem = name.removesuffix("e") if ending in ("ing", "ed") else name
                if name.isalpha() and name.islower() and name[:3] != base[:3]:
                    found.add(stem + ending)
    return sorted(form for form in found if zipf_frequency(form, "en") > 3)


def swapped(example: Example, rng: random.Random) -> list[Example]:
    """The pun without its word; and at times with another word swapped, lest any swap be a cue."""

    def swap(at: int) -> list[str]:
        return [
            *example.tokens[:at],
            rng.choice(stand_ins(example.tokens[at])),
            *example.tokens[at + 1 :],
        ]

    places = [at for at, word in enumerate(example.tokens) if word.isalpha() and stand_ins(word)]
    others = [
        at
        for at in places
        if at != example.place and zipf_frequency(example.tokens[at], "en") < 5.5
    ]
    # Half the weight, because the joke sometimes survives.
    found = [Example(swap(example.place), NONE, 0.5)] if example.place in places else []
    return found + (
        [Example(swap(rng.choice(others)), example.place)] if others and rng.random() < 0.5 else []
    )


def plain_example(texts: list[list[str]], rng: random.Random) -> Example:
    """WordNet's examples are short, so a third of them get a second clause."""
    first = rng.choice(texts)
    longer = first[:-1] + rng.choice(_JOINTS) + rng.choice(texts)
    return Example(longer if rng.random() < 0.35 else first, NONE)


def epoch(
    examples: list[Example], plain: list[list[str]], rng: random.Random
) -> list[list[Example]]:
    puns = [one for one in examples if one.place >= 0 and rng.random() < SWAPPED_SHARE]
    drawn = examples + [changed for one in puns for changed in swapped(one, rng)]
    drawn += [plain_example(plain, rng) for _ in range(PLAIN_PER_EPOCH)]
    rng.shuffle(drawn)
    batches = []
    for start in range(0, len(drawn), 20 * BATCH):  # like lengths together, to save padding
        some = sorted(drawn[start : start + 20 * BATCH], key=lambda one: len(one.tokens))
        batches += [some[at : at + BATCH] for at in range(0, len(some), BATCH)]
    rng.shuffle(batches)
    return batches


def loss(model: PunModel, batch: list[Example]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        chances = model.logits([one.tokens for one in batch]).log_softmax(1)
    return -sum(
        one.weight * (own[1:].logsumexp(0) if one.place == SOMEWHERE else own[one.place + 1])
        for one, own in zip(batch, chances, strict=True)
    ) / len(batch)


def train(examples: list[Example], seed: int = 0) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    plain, unseen = wordnet_examples(rng)
    batches = [batch for _ in range(EPOCHS) for batch in epoch(examples, plain, rng)]

    model = PunModel()
    for module in model.encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(torch.bfloat16)
    weights = [weight.requires_grad_() for weight in model.weights.values()]
    optimiser = torch.optim.AdamW(weights, RATE)
    with progress_bar("Training") as progress:
        for step, batch in enumerate(batches):
            done = (step + 1) / len(batches)
            optimiser.param_groups[0]["lr"] = RATE * min(10 * done, (1 - done) / 0.9)
            optimiser.zero_grad()
            loss(model, batch).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimiser.step()
            progress(done)

    stored = {
        name: weight.detach().numpy().astype(np.float16) for name, weight in model.weights.items()
    }
    edge = np.quantile(PunModel(stored).scores(unseen)[0], 1 - FALSE_FLAGS)
    return stored | {"bias": np.float16(stored["bias"] - edge)}


def calibrated(
    stored: dict[str, np.ndarray], held_out: list[Example], seed: int = 0
) -> dict[str, np.ndarray]:
    """`seed` is the one that trained the weights, so that the same examples are unseen."""
    model, unseen = PunModel(stored), wordnet_examples(random.Random(seed))[1]
    puns = [one.text for one in held_out if one.place != NONE]
    plain = [one.text for one in held_out if one.place == NONE] + unseen
    return stored | asdict(calibrate(model.scores(puns)[0], model.scores(plain)[0]))


if __name__ == "__main__":
    examples, held_out = semeval_fold(Path(sys.argv[1]), 0)
    stored = dict(np.load(WEIGHTS_PATH)) if sys.argv[2:] == ["calibrate"] else train(examples)
    np.savez_compressed(WEIGHTS_PATH, **calibrated(stored, halves(held_out)[0]))
