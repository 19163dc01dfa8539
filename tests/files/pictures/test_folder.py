"""The categories of pictures in folders that are named as ImageNet's are."""

import zipfile

import nltk

from optseg.files.pictures.folder import list_pictures


def test_a_wordnet_that_only_nltk_has_names_the_categories(tmp_path, monkeypatch):
    monkeypatch.setenv("OPTSEG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    pictures = tmp_path / "pictures"
    (pictures / "n00000000").mkdir(parents=True)
    (pictures / "n00000000" / "a.png").touch()

    columns, notes = list_pictures(pictures)
    assert columns["category"] == ["n00000000"]
    assert "optseg data fetch wordnet" in notes[0]

    corpora = tmp_path / "nltk_data" / "corpora"
    corpora.mkdir(parents=True)
    with zipfile.ZipFile(corpora / "wordnet.zip", "w") as archive:
        archive.writestr("wordnet/data.noun", "00000000 05 n 01 sea_trout 0 000 | a fish\n")

    columns, notes = list_pictures(pictures)
    assert columns["category"] == ["sea trout"]
    assert notes == []
