import nltk
import pytest

from optseg.files import resources
from optseg.languages import language_pack
from optseg.models.wordnet import sense_counts, senses, wordnet_file

pytestmark = pytest.mark.usefixtures("wordnet")


def test_senses_are_counted_as_nltk_finds_them():
    words = [
        *language_pack("en").lexicon[::80],
        "Ice Cream",
        "axes",
        "geese",
        "better",
        "s",
        "blicket",
        "",
    ]
    words += [word + ending for word in words for ending in ("s", "es", "ed", "ing", "er", "est")]
    assert sense_counts(words) == list(map(len, senses(words)))


def test_a_copy_that_nltk_has_is_used_and_kept(empty_cache, monkeypatch):
    downloaded = resources.download_location("wordnet")
    monkeypatch.setattr(
        resources, "downloaded_file", lambda _: downloaded if downloaded.exists() else None
    )
    monkeypatch.setattr(
        resources, "fetch_resource", lambda _: pytest.fail("WordNet would be downloaded.")
    )
    nltk_file = wordnet_file()
    assert nltk_file != downloaded and nltk_file.read_bytes() == downloaded.read_bytes()
    assert wordnet_file() == downloaded


def test_a_damaged_copy_of_nltks_gives_way_to_a_download(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    (tmp_path / "corpora" / "wordnet.zip").write_text("half a download")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(resources, "downloaded_file", lambda _: None)
    monkeypatch.setattr(resources, "fetch_resource", lambda _: tmp_path / "downloaded.zip")
    assert wordnet_file() == tmp_path / "downloaded.zip"
