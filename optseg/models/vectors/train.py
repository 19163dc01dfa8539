"""Train fastText vectors on a corpus."""

import html
import os
import unicodedata
from itertools import chain
from pathlib import Path

import regex

from optseg.core.errors import OptsegError, require
from optseg.core.progress import progress_bar
from optseg.core.spelling import option
from optseg.files.folders import check_file_free, result_file
from optseg.files.listings import paths_in
from optseg.models.spec import VectorsSpec
from optseg.models.vectors.text import text_lines

NGRAMS = {"none": (1, 0), "2": (2, 2), "2-3": (2, 3), "2-5": (2, 5)}
# Far more than there are pairs or triples of letters, without fastText's usual 2.4 GB.
BUCKETS = {"none": 0, "2": 20_000, "2-3": 100_000, "2-5": 300_000}
LONGEST_LINE = 1000  # gensim ignores what follows the 10,000th word of a line


def cleaned(line: str) -> list[str]:
    """Words in lower case, without markup, addresses, numbers or punctuation."""
    text = regex.sub(r"</?[A-Za-z][^<>]*>|\w+://\S+|www\.\S+|\S+@\S+", " ", line)
    text = unicodedata.normalize("NFC", html.unescape(text)).lower().replace("’", "'")
    # Unlike re's, this \w includes the combining marks that many scripts write vowels with.
    words = regex.findall(r"\w+(?:['-]\w+)*", text)
    return [word for word in words if not regex.search(r"[\d_]", word)]


def train(spec: VectorsSpec) -> Path:
    source, path = spec.corpus, check_file_free(spec.out, spec.overwrite, [spec.corpus])
    if path.suffix.lower() != ".bin":
        raise OptsegError(f"{option('out')} must end in .bin.")
    files = [source]
    if source.is_dir():
        files = [file for file in paths_in(source, "**/[!.]*") if file.is_file()]
    if not (files and files[0].is_file()):
        raise OptsegError(f"There is no text at {source}.")
    require("gensim", "Training vectors", "models")
    from gensim.models import fasttext
    from gensim.models.callbacks import CallbackAny2Vec
    from gensim.models.word2vec import LineSentence

    with result_file(path) as partial, progress_bar("Training") as progress:
        text = partial.with_suffix(".txt")
        read = (text_lines(own, lambda _: progress(0)) for own in files)  # it can be cancelled
        with text.open("w", encoding="utf-8") as file:
            for words in map(cleaned, chain.from_iterable(read)):
                parts = (words[at : at + LONGEST_LINE] for at in range(0, len(words), LONGEST_LINE))
                file.writelines(" ".join(part) + "\n" for part in parts)

        class Progress(CallbackAny2Vec):
            done = 0

            def on_epoch_end(self, _: object) -> None:
                self.done += 1
                progress(self.done / spec.epochs)

        shortest, longest = NGRAMS[spec.ngrams]
        model = fasttext.FastText(
            sg=1, window=5, vector_size=spec.dimensions, min_n=shortest, max_n=longest,
            bucket=BUCKETS[spec.ngrams], min_count=spec.min_count, epochs=spec.epochs,
            workers=os.cpu_count() or 1,
        )  # fmt: skip
        model.build_vocab(lines := LineSentence(str(text)))
        if len(model.wv) < 10:
            raise OptsegError(
                f"{source} has too few words that occur {spec.min_count} times or more."
            )
        model.train(
            lines, total_examples=model.corpus_count, epochs=spec.epochs, callbacks=[Progress()]
        )
        fasttext.save_facebook_model(model, str(partial))
    return path
