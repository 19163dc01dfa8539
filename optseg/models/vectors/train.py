"""Training of fastText vectors on a corpus."""

import html
import os
import unicodedata
from pathlib import Path
from typing import Any

import regex

from optseg.core.errors import OptsegError
from optseg.core.extras import require_module
from optseg.core.option_names import option
from optseg.core.progress import Progress, progress_bar
from optseg.core.slow_imports import gensim
from optseg.files.folders import check_file_free, result_file
from optseg.files.listings import paths_in
from optseg.models.spec import VectorsSpec
from optseg.models.vectors.text import text_lines

# For each choice of `ngrams`: the shortest and the longest subword. (1, 0) turns subwords off.
SUBWORD_LENGTHS = {"none": (1, 0), "2": (2, 2), "2-3": (2, 3), "2-5": (2, 5)}
# These are far more than there are pairs or triples of letters, without fastText's usual 2.4 GB.
HASH_BUCKETS = {"none": 0, "2": 20_000, "2-3": 100_000, "2-5": 300_000}
MAX_WORDS_PER_LINE = 1000  # gensim ignores what follows the 10,000th word of a line.
MIN_VOCABULARY_WORDS = 10


def clean_words(line: str) -> list[str]:
    """Return a line's words in lower case, without markup, addresses, numbers or punctuation."""
    text = regex.sub(r"</?[A-Za-z][^<>]*>|\w+://\S+|www\.\S+|\S+@\S+", " ", line)
    text = unicodedata.normalize("NFC", html.unescape(text)).lower().replace("’", "'")
    # Unlike re's, this \w includes the combining marks that many scripts write vowels with.
    words = regex.findall(r"\w+(?:['-]\w+)*", text)
    return [word for word in words if not regex.search(r"[\d_]", word)]


def train(spec: VectorsSpec) -> Path:
    """Train fastText vectors on the spec's corpus, and return the path of the new .bin file."""
    out_path = check_file_free(spec.out, spec.overwrite, [spec.corpus])
    if out_path.suffix.lower() != ".bin":
        raise OptsegError(f"{option('out')} must end in .bin.")
    corpus_files = _corpus_files(spec.corpus)
    require_module("gensim", "Training vectors", "models")
    with result_file(out_path) as partial_path, progress_bar("Training") as progress:
        clean_corpus = partial_path.with_suffix(".txt")
        _write_clean_corpus(corpus_files, clean_corpus, progress)
        model = _train_fasttext(clean_corpus, spec, progress)
        gensim.models.fasttext.save_facebook_model(model, str(partial_path))
    return out_path


def _corpus_files(corpus: Path) -> list[Path]:
    """Return the file itself, or a folder's visible files at any depth. Refuse an empty corpus."""
    paths = paths_in(corpus, "**/[!.]*") if corpus.is_dir() else [corpus]
    files = [path for path in paths if path.is_file()]
    if not files:
        raise OptsegError(f"There is no text at {corpus}.")
    return files


def _write_clean_corpus(files: list[Path], out_path: Path, progress: Progress) -> None:
    """Write the cleaned words of all files to one file, in lines short enough for gensim."""
    with out_path.open("w", encoding="utf-8") as out_file:
        for file in files:
            # The bar stays at 0. Reporting that lets the user cancel.
            for line in text_lines(file, lambda _: progress(0)):
                words = clean_words(line)
                for start in range(0, len(words), MAX_WORDS_PER_LINE):
                    out_file.write(" ".join(words[start : start + MAX_WORDS_PER_LINE]) + "\n")


def _train_fasttext(clean_corpus: Path, spec: VectorsSpec, progress: Progress) -> Any:
    """Return gensim's skip-gram model, trained on the file. Refuse too small a vocabulary."""

    class EpochReporter(gensim.models.callbacks.CallbackAny2Vec):  # type: ignore[name-defined]
        """Moves the progress bar after each epoch."""

        n_finished = 0

        def on_epoch_end(self, _model: object) -> None:
            """Report the share of the epochs that have finished."""
            self.n_finished += 1
            progress(self.n_finished / spec.epochs)

    shortest, longest = SUBWORD_LENGTHS[spec.ngrams]
    model = gensim.models.fasttext.FastText(
        sg=1,
        window=5,
        vector_size=spec.dimensions,
        min_n=shortest,
        max_n=longest,
        bucket=HASH_BUCKETS[spec.ngrams],
        min_count=spec.min_count,
        epochs=spec.epochs,
        workers=os.cpu_count() or 1,
    )
    lines = gensim.models.word2vec.LineSentence(str(clean_corpus))
    model.build_vocab(lines)
    if len(model.wv) < MIN_VOCABULARY_WORDS:
        raise OptsegError(
            f"{spec.corpus} has too few words that occur {spec.min_count} times or more."
        )
    model.train(
        lines, total_examples=model.corpus_count, epochs=spec.epochs, callbacks=[EpochReporter()]
    )
    return model
