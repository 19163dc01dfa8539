"""The options of `optseg train-vectors`."""

from typing import Literal

from optseg.core.spec import OVERWRITE, PathOption, Spec, setting


class VectorsSpec(Spec):
    """Train fastText vectors on your own corpus.

    The model is skip-gram, with a window of 5. It trains on every core, so no seed could repeat
    it: keep the file.

    Returns
    -------
    Path
        The file `out`, which other steps take as `vectors`.

    Examples
    --------
    >>> from pathlib import Path
    >>> text = "the quick brown fox jumps over a lazy dog and runs home " * 5
    >>> _ = Path("corpus.txt").write_text(text)
    >>> optseg.train_vectors("corpus.txt", "model.bin", ngrams="2", dimensions=8).name
    'model.bin'
    """

    corpus: PathOption = setting(..., "A UTF-8 text file, or a folder of them.", argument=True)
    out: PathOption = setting(..., "The .bin file to write.", "FILE", recorded=False)
    ngrams: Literal["none", "2", "2-3", "2-5"] = setting(
        "2-5", "The lengths of the word parts that give a nonword its vector.", "RANGE"
    )
    dimensions: int = setting(300, "How many numbers each vector has.", ge=1)
    epochs: int = setting(5, "How many times to read the corpus.", ge=1)
    min_count: int = setting(5, "Skip words that occur fewer times than this.", ge=1)
    overwrite: bool = OVERWRITE
