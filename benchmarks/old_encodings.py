"""How often a small table in an old encoding is read right, refused, or read wrong.

python benchmarks/old_encodings.py [SEED]

The tables are simulated, with words from wordfreq. The reader's weights were set on other draws,
from the 8,000 most frequent words. These are from the next 12,000.
"""

import random
import sys
from collections import Counter

import wordfreq
from common import show

from optseg import OptsegError
from optseg.files.tables.parsing.parse import parse_table

WINDOWS = {
    "cp1252": "fr de es pt it nl sv da nb fi is ca", "cp1250": "pl cs sk hu sl sh ro",
    "cp1251": "ru uk bg mk", "cp1253": "el", "cp1254": "tr", "cp1255": "he", "cp1256": "ar fa ur",
    "cp1257": "lt lv", "cp932": "ja", "gbk": "zh", "cp949": "ko",
}  # fmt: skip
OTHERS = {
    "mac-roman": "fr de es pt it sv", "cp850": "fr de es", "iso8859-2": "pl cs", "koi8-r": "ru",
    "cp866": "ru", "mac-cyrillic": "ru", "iso8859-7": "el", "euc-jp": "ja", "big5": "zh",
}  # fmt: skip
TABLES_EACH = 40


def can_encode(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text


def table_of(words: list[str], rng: random.Random) -> list[list[str]]:
    """Return 6 to 100 words or sentences, each with a category and some numbers."""
    items = rng.sample(words, rng.choice([6, 12, 24, 50, 100]))
    style = rng.choice(["lower"] * 6 + ["capitalised", "capitalised", "upper", "sentence"])
    if style == "sentence":
        items = [" ".join([item, *rng.sample(words, 4)]).capitalize() + "." for item in items]
    elif style != "lower":
        items = [item.upper() if style == "upper" else item.capitalize() for item in items]
    header = rng.choice([["word", "kind", "rt", "rating"], rng.sample(words, 4)])
    kinds = rng.choice([["a", "b"], rng.sample(words, 3)])
    rows = [
        [item, rng.choice(kinds), str(rng.randint(400, 900)), f"{rng.uniform(1, 7):.2f}"]
        for item in items
    ]
    return [header, *rows]


def outcomes(languages: dict[str, str], rng: random.Random) -> Counter[str]:
    counts = Counter({"right": 0, "refused": 0, "wrong": 0})
    for encoding, codes in languages.items():
        for code in codes.split():
            words = wordfreq.top_n_list(code, 20_000)[8000:]
            words = [word for word in words if word.isalpha() and can_encode(word, encoding)]
            for _ in range(TABLES_EACH):
                rows, delimiter = table_of(words, rng), rng.choice(";,\t")
                text = "".join(delimiter.join(row) + "\r\n" for row in rows)
                if text.isascii() or not can_encode(text, encoding):
                    continue
                expected = parse_table("a.csv", "a.csv", text.encode("utf-8-sig")).cells
                try:
                    cells = parse_table("a.csv", "a.csv", text.encode(encoding)).cells
                    counts["right" if cells.equals(expected) else "wrong"] += 1
                except OptsegError:
                    counts["refused"] += 1
    return counts


if __name__ == "__main__":
    rng = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 7)
    groups = {"Windows": WINDOWS, "Mac, DOS and Unix": OTHERS}
    show("Tables", [{"saved on": name} | outcomes(group, rng) for name, group in groups.items()])
