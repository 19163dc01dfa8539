import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile

import numpy as np
import pytest

from optseg import Cancelled, OptsegError, listening, train_vectors
from optseg.models.vectors import load_vectors, store

GLOVE = "cat 3 4\nnull -1 0\n. . . 0 1\nParis 0 2\ncat 9 9\nzero 0 0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", GLOVE.encode()),
        ("v.vec", ("6 2\n" + GLOVE).replace("\n", " \r\n").encode("utf-8-sig")),
        ("v.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),
        ("v.bz2", bz2.compress(GLOVE.encode())),
        ("v.xz", lzma.compress(GLOVE.encode())),
    ],
)
def test_formats(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = load_vectors(tmp_path / name).unit_vectors(
        ["Cat", "null", ". . .", "Paris", "zero", "x"]
    )
    np.testing.assert_allclose(found, [[0.6, 0.8], [-1, 0], [0, 1], [0, 1]] + [[np.nan] * 2] * 2)


def test_a_file_is_parsed_once_until_it_changes(tmp_path, monkeypatch):
    parsed, read = [], store.read_vectors
    monkeypatch.setattr(store, "read_vectors", lambda path: parsed.append(path) or read(path))
    (path := tmp_path / "v.txt").write_text("cat 1 0\n")
    load_vectors(path), load_vectors(path)
    assert len(parsed) == 1
    path.write_text("cat 0 1.0\n")
    assert load_vectors(path).unit_vectors(["cat"]).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"cat 1 2\ndog 1\n", "line 2"),
        ("v.txt", b"cat 1 2\ndog 0.5 1 2\n", "line 2"),
        ("v.txt", b"cat 1 nan\n", "line 1"),
        ("v.txt", b"3 2\ncat 1 2\n", "1 of 3 words"),
        ("v.txt", b"", "no vectors"),
        ("v.dat", b"1 2\ncat \xff\xfe\x80", "not UTF-8"),
        ("v.gz", gzip.compress(b"cat 1 2\n", mtime=0)[:-6], "incomplete"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OptsegError, match=message):
        load_vectors(tmp_path / name)


FASTTEXT = struct.pack("<4i", 793712314, 12, 300, 5) + np.random.default_rng(0).bytes(100_000)
WORD2VEC = b"1 2\ncat " + struct.pack("<2f", 1, 0.5)


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def tarred(name, content):
    member = tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


PACKED = [
    # Cut short, to show that only the start is read.
    ("cc.nl.300.bin.gz", gzip.compress(FASTTEXT, mtime=0)[:50_000], "name cc.nl.300.bin"),
    ("GoogleNews.BIN.GZ", gzip.compress(WORD2VEC, mtime=0), "name GoogleNews.BIN"),
    ("m.bin.bz2", bz2.compress(FASTTEXT), "name m.bin"),
    ("m.xz", lzma.compress(FASTTEXT), "ends in .bin"),
    ("word2vec-google-news-300.gz", gzip.compress(WORD2VEC, mtime=0), "ends in .bin"),
    ("m.zip", zipped("models/wiki.bin", FASTTEXT), "name wiki.bin"),
    ("renamed.bin", gzip.compress(FASTTEXT, mtime=0), "that it holds"),
    ("m.tar.gz", gzip.compress(tarred("m.bin", FASTTEXT), mtime=0), "that it holds"),
    ("m.tgz", gzip.compress(tarred("m.bin", FASTTEXT), mtime=0), "that it holds"),
    ("m.bin.7z", b"7z\xbc\xaf\x27\x1c" + bytes(50), "that it holds"),
]


@pytest.mark.parametrize(("name", "content", "then"), PACKED, ids=[row[0] for row in PACKED])
def test_a_packed_binary_model_is_to_be_unpacked(tmp_path, name, content, then):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OptsegError, match=f"Unpack it first.*{then}\\.$"):
        load_vectors(tmp_path / name)


def test_reading_can_be_cancelled_and_keeps_no_part(tmp_path):
    def stop(task, share):
        if share:
            raise Cancelled

    lines = "".join(f"w{n} {n} 1\n" for n in range(5000))
    (path := tmp_path / "v.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))
    with pytest.raises(Cancelled), listening(stop):
        load_vectors(path)
    assert np.isfinite(load_vectors(path).unit_vectors(["w4999"])).all()


@pytest.mark.models
def test_cancelled_training_leaves_no_file(tmp_path):
    def stop(task, share):
        if share:
            raise Cancelled

    (corpus := tmp_path / "c.txt").write_text("a b c d e f g h i j k l\n" * 10)
    with pytest.raises(Cancelled), listening(stop):
        train_vectors(corpus, tmp_path / "m.bin", ngrams="none", dimensions=4)
    assert list(tmp_path.iterdir()) == [corpus]
