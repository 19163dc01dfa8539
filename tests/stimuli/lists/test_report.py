import base64
import html
import re

import pandas as pd
import pytest

from optseg import make_lists

pytestmark = pytest.mark.slow


def page_of(lists, folder, **options):
    return (lists.save(folder, **options) / "report.html").read_text("utf-8")


def test_the_report_stands_alone_and_tells_the_truth(tmp_path):
    lists = make_lists(size=40, contrast="frequency=..3,4.5..", match="arousal", effort=0.1, seed=7)
    page = page_of(lists, tmp_path)
    assert not re.search(r"https?:|<script src|<link|p [<=]", page)
    assert all(f">{word}</td>" in page for word in lists.items["word"])
    methods = html.unescape(re.search('class="quote">(.*?)</p>', page)[1])
    assert f"from {len(lists.pool.rows):,} words" in methods and "seed 7" in methods
    stated = float(re.search(r"means differed by at most (\d\.\d+)", methods)[1])
    assert 0 <= stated - lists.balance["mean_gap"][0] < 0.001
    assert "Warriner" in methods and "Pennington" not in page and "Hasler" not in page
    assert "OLD20 (" in methods and "Yarkoni, T." in page  # a confound that is named is cited
    # Frequent words are shorter, and nobody asked to match that.
    assert "<td>letters</td>" in page.split("Features that were not matched")[1]


def test_users_text_stays_text(tmp_path):
    evil = "<img src=x onerror=alert(1)>"
    table = pd.DataFrame(
        {"item": [evil, "b", "c", "d"], "$x^{<b>$": range(4), "c": [evil, "e"] * 2}
    )
    page = page_of(make_lists(table, match=["$x^{<b>$", "c"], seed=1), tmp_path)
    assert "<img src=x" not in page and "<b>" not in page and html.escape(evil) in page
    assert "Brysbaert" not in page
    assert "$x^{&lt;b&gt;$" in base64.b64decode(re.search('base64,(.*?)"', page)[1]).decode()


def test_the_map_shows_every_list(simulated, tmp_path):
    lists = make_lists(simulated, n_lists=3, match="rating,rt", effort=0.01, seed=1)
    images = re.findall('base64,(.*?)"', page_of(lists, tmp_path, map=True))
    drawing = base64.b64decode(images[1]).decode()
    assert all(f">list {n}<" in drawing for n in (1, 2, 3)) and drawing.count("<use ") == 123


def methods_of(lists):
    page = lists.report()
    references = re.search('class="references">(.*?)</div>', page, re.DOTALL)[1]
    return html.unescape(re.search('class="quote">(.*?)</p>', page)[1]), references


def test_each_limit_of_the_english_pool_has_its_own_source():
    lists = make_lists(size=5, match="letters", where="valence=3..7", effort=0.01, seed=1)
    methods, references = methods_of(lists)
    assert "words in SUBTLEX-US (Brysbaert & New, 2009)." in methods
    assert "prevalence of 0.98 or more" in methods and "Keuleers, 2019) for prevalence" in methods
    assert "valence from 3 to 7" in methods and "Brysbaert, 2013) for valence" in methods
    assert "Speer" not in methods + references and "Warriner, A. B." in references
    assert "Mandera, P." in " ".join(lists.apa_table().references)


def test_the_methods_name_wordfreq_and_espeak_where_they_were_used():
    words = ["ventana", "perro", "caballo", "libro", "ciudad", "puerta"]
    lists = make_lists(words, language="es", match="frequency,phonemes", effort=0.01, seed=1)
    methods, references = methods_of(lists)
    assert "frequency (wordfreq's Zipf value" in methods and "measured as Spanish" in methods
    assert "generated from spelling by eSpeak NG" in methods
    assert "Brysbaert" not in methods + references and "Carnegie" not in methods + references


def test_the_methods_credit_a_lexicon_of_ones_own(tmp_path):
    words = [a + b + c for a in "ptkmn" for b in "aiu" for c in ("lo", "ra", "si", "ne")]
    pd.DataFrame({"word": words, "count": range(1, 61)}).to_csv(tmp_path / "own.csv", index=False)
    lists = make_lists(lexicon=tmp_path / "own.csv", size=5, match="frequency", effort=0.01, seed=1)
    methods, references = methods_of(lists)
    assert "frequency (as in our lexicon" in methods
    assert not re.search("Zipf|Speer|Brysbaert|family", methods + references)
    assert "your file own.csv" in lists.describe_column("items.csv", "frequency").source
