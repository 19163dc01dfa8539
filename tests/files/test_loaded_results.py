"""A loaded result shows what its folder holds, and says what it lacks."""

import copy

import pytest
from messages import facts

import optseg
from optseg.core.registry import RESULT_CLASS_OF_KIND
from optseg.files.manifest import Manifest, write_manifest


def load_without_tables(folder, kind):
    write_manifest(folder, Manifest(kind, {}, details={"summary": "What was saved"}))
    return optseg.load(folder)


# A study and a model of sounds need files besides their tables.
@pytest.mark.parametrize("kind", sorted(RESULT_CLASS_OF_KIND.keys() - {"study", "sounds"}))
def test_a_notebook_shows_a_result_without_its_main_table(tmp_path, kind):
    assert "What was saved" in load_without_tables(tmp_path, kind)._repr_html_()


@pytest.mark.parametrize(
    ("kind", "name"), [("power", "spec"), ("power", "samples"), ("puns", "caution")]
)
def test_what_was_not_saved_is_named_with_the_cause(tmp_path, kind, name):
    loaded = copy.copy(load_without_tables(tmp_path, kind))
    with pytest.raises(AttributeError, match=facts("loaded", name, tmp_path, "optseg.repeat")):
        getattr(loaded, name)


def test_a_misspelt_name_is_not_blamed_on_loading(tmp_path):
    with pytest.raises(AttributeError, match="has no attribute 'tabel'"):
        _ = load_without_tables(tmp_path, "power").tabel
