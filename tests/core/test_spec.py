"""An option that is declared once reaches Python, the terminal and the recipe."""

import inspect
import os
import re
import runpy
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd
import pytest

import optseg
from optseg.core import registry
from optseg.core.spec import SEED, CopiedTable, Seed, Spec, setting
from optseg.files.tables import Reader


class DrawSpec(Spec):
    """Draw items."""

    items: CopiedTable = setting(..., "The pool.", argument=True)
    n_drawn: int = setting(2, "How many to draw.", name="draw", ge=1)
    seed: Seed = SEED


@dataclass(repr=False, eq=False)
class Drawn(optseg.Result):
    kind = "drawn"
    tables: ClassVar = {"table": "drawn.csv"}
    table: pd.DataFrame

    def make_summary(self):
        return f"Drew {len(self.table)} <b>."


def draw(spec: DrawSpec) -> Drawn:
    reader = Reader(spec)
    table = reader.read(spec.items).typed_frame().sample(spec.n_drawn, random_state=spec.seed)
    return Drawn(table.reset_index(drop=True), reader=reader, notes=["At random."])


@pytest.fixture
def public(monkeypatch, run):
    entry = registry.StepEntry("draw", f"{__name__}:DrawSpec", f"{__name__}:draw", "Drawn")
    monkeypatch.setitem(registry.STEPS, "draw", entry)
    monkeypatch.setitem(registry.RESULT_CLASSES, "Drawn", f"{__name__}:Drawn")
    monkeypatch.setitem(registry.RESULT_CLASS_OF_KIND, "drawn", "Drawn")
    monkeypatch.setattr(optseg, "Drawn", Drawn, raising=False)
    Path("pool.csv").write_text("word\n" + "\n".join(f"w{n}" for n in range(500)))


def test_a_new_step_gets_a_command_a_recipe_and_loading(public, run):
    assert re.search(r"--draw N +How many to draw. Default: 2.", run("draw --help")[1])
    assert "Drew 5" in run("draw pool.csv --draw 5 --out first")[1]
    Path("pool.csv").unlink()
    assert "the same results" in run("draw --recipe first/recipe.toml --out second")[1]
    first, second = optseg.load("first"), optseg.load("second")
    assert isinstance(first, Drawn) and len(first.table) == 5 and first.table.equals(second.table)
    assert repr(first) == "Drew 5 <b>.\n\nNote: At random." and first.seed == second.seed
    assert first.summary() == "Drew 5 <b>." and first.report() is None
    assert "&lt;b&gt;" in first._repr_html_() and "<table" in first._repr_html_()
    assert optseg.load(first.save("copy")).table.equals(first.table)


@pytest.mark.slow
def test_an_edited_recipe_says_that_its_result_differs(public, run):
    recipe = optseg.draw("pool.csv", n_drawn=5).save("first") / "recipe.toml"
    recipe.write_text(recipe.read_text().replace("draw = 5", "draw = 6"))
    again = optseg.repeat(recipe)
    assert len(again.table) == 6 and "different results" in again.warnings[0]
    assert "`optseg draw`" in run("lists --recipe first --out other")[1]


def test_each_face_names_an_option_in_its_own_way(public, run):
    with pytest.raises(optseg.OptsegError, match="`n_drawn` is 0"):
        optseg.draw("pool.csv", n_drawn=0)
    assert "--draw is 0" in run("draw pool.csv --draw 0 --out out")[1]
    assert list(inspect.signature(optseg.draw).parameters) == ["items", "n_drawn", "seed"]


def test_no_flag_is_written_outside_the_terminal(root):
    files = [f for ending in ("py", "html") for f in (root / "optseg").rglob(f"*.{ending}")]
    flag = re.compile(r"(?<![\w-])(?<!var\()--[a-z][a-z-]+\b(?![:-])")
    found = {
        str(file): flag.findall(file.read_text("utf-8"))
        for file in files
        if "cli" not in file.parts and file.name != "extras.py"  # whose flags are uv's
    }
    assert len(found) > 100 and not {name: flags for name, flags in found.items() if flags}


@pytest.mark.slow
def test_the_stub_and_the_reference_follow_the_specs(root):
    for name, write in runpy.run_path(str(root / "tools/describe.py"))["WRITTEN"].items():
        assert (root / name).read_text("utf-8") == write(), "Run python tools/describe.py"


@pytest.mark.slow
def test_mypy_sees_the_signatures(root):
    program = "import optseg\noptseg.make_lists(size=5).items\noptseg.make_lists(n_list=3)"
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file",
        "",
        "--ignore-missing-imports",
        "--follow-imports=silent",
    ]
    command += ["--no-site-packages", "--cache-dir", os.devnull, "-c", program]
    printed = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    assert 'Unexpected keyword argument "n_list"' in printed and "Found 1 error" in printed
