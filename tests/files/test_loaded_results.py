"""A loaded result shows what its folder holds, and says what it lacks."""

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


def test_a_loaded_power_analysis_says_where_its_conclusions_are(tmp_path):
    with pytest.raises(optseg.OptsegError, match=facts("loaded", "conclusions", "print")):
        _ = load_without_tables(tmp_path, "power").conclusions
