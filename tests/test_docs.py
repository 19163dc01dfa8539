"""The README and the tutorial, run as they stand. A scripted person sits at the screen."""

import random
import re
import runpy
import shlex
import shutil
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

import optseg
from optseg.cli import typer_application
from optseg.experiment.commands import run as running
from optseg.experiment.timeline import Answer

NOT_RUN = ("study timing", "study serve", "app")  # one needs a real window, and two never end


class Person:
    frame_rate, versions, rng = 60.0, "scripted", random.Random(0)

    is_synchronised = True

    def show(self, screen):
        if screen["response"]["kind"] == "keys":
            value = screen.get("expected") or next(iter(screen["response"]["keys"].values()), None)
            return Answer((value,), rt := self.rng.uniform(0.4, 0.9), rt)
        if "trial" not in screen:
            slots = screen["response"].get("slots")
            return Answer((slots[0][0]["value"] if slots else "",), 1, 1)
        items, (question,) = (
            [e.get("item") or e["text"] for e in screen["elements"] if e.get("role") == role]
            for role in ("item", "question")
        )
        asked = [items.index(w) for w in re.findall("“(.+?)”", question) if w in items]
        return Answer(tuple(asked or self.rng.sample(range(4), 2)), self.rng.uniform(4, 6), 1)


def first_three(folder):
    """What our reader rejects. The page's own words need not be among a later version's."""
    nonwords = Path(folder, "nonwords.csv")
    table = pd.read_csv(nonwords if nonwords.exists() else Path(folder, "items.csv"))
    return list(table.iloc[:3, 0])


@pytest.fixture
def follow(run, monkeypatch):
    monkeypatch.setattr(running, "_open_window", lambda *_: nullcontext(Person()))

    def follow(page):
        pattern = r"(?m)^    (?:.* && python -m )?(optseg|cp -r) (.*)$"
        commands = re.findall(pattern, page.read_text("utf-8"))
        for program, arguments in commands:
            if program == "cp -r":
                shutil.copytree(*arguments.split())
            elif not arguments.startswith(NOT_RUN):
                if found := re.search(r"--from (\S+) --replace (\S+)", arguments):
                    arguments = arguments.replace(found[2], ",".join(first_three(found[1])))
                code, printed = run(arguments)
                assert code == 0, printed
        return len(commands)

    return follow


@pytest.mark.slow
def test_the_readme(root, follow, simulated, photos, trials):
    simulated.to_excel("pool.xlsx", index=False)
    trials.to_csv("trials.csv", index=False)
    assert follow(root / "README.md") >= 10 and Path("results/report.html").exists()


def test_the_tutorial_gives_the_same_from_the_command_line_and_from_python(
    root, follow, hub, monkeypatch
):
    hub("sentence-transformers/all-MiniLM-L6-v2")
    page = root / "docs/tutorial.md"
    Person.rng.seed(0)
    follow(page)
    by_command = pd.read_csv("new-lists/items.csv")
    assert len(by_command) == 24 and len(list(Path("study/data").glob("*.csv"))) == 2
    Path("python").mkdir()
    monkeypatch.chdir("python")
    Person.rng.seed(0)
    code = re.search(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[1]
    code = re.sub(r'(\.save\(("\w+")\)), \[.*?\]', r"\1, first_three(\2)", code)
    exec(code, {"first_three": first_three})
    assert pd.read_csv("new-lists/items.csv").equals(by_command)


@pytest.mark.slow
def test_the_page_on_timed_experiments(root, follow):
    follow(root / "docs/timed.md")
    pairs = pd.read_csv("trial-run/contrasts.csv", keep_default_na=False).query("within == ''")
    found = pairs.set_index(["outcome", "contrast"]).loc["rt", "unrelated - identity"]
    assert found["difference"] == pytest.approx(40, abs=15)
    assert pd.read_csv("plan/sample_size.csv")["participants"][0] % 8 == 0
    unprimed = optseg.load("primed").left_out["cell"].str.startswith("words").sum()
    assert unprimed <= 4 and len(pd.read_csv("results/trials.csv")) == 80 - unprimed


@pytest.mark.slow
def test_the_worked_timed_study(root, tmp_path):
    found = runpy.run_path(str(root / "analysis/lexical_decision.py"))["main"](tmp_path)
    times = found.effects.query("outcome == 'rt'").set_index("term")
    for term, planted in {"prime_type": 40, "frequency": 60}.items():
        assert times.at[term, "low_ms"] < planted < times.at[term, "high_ms"]


@pytest.mark.slow
def test_the_page_on_python(root, run):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text("utf-8"), re.S)
    exec("".join(blocks), made := {})
    assert set(made["nonwords"].table["word"]) == set(made["lists"].items["word"])


def test_the_manual_names_only_options_functions_and_pages_that_exist(root):
    from typer.main import get_command

    commands = get_command(typer_application())
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        text = page.read_text("utf-8")
        for line in re.findall(r"(?m)^    optseg (.*)$", text):
            words, command = shlex.split(line, comments=True), commands
            while words and hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known = {name for parameter in command.params for name in parameter.opts}
            assert {word for word in words if word.startswith("--")} <= known, line
        assert set(re.findall(r"optseg\.(\w+)\(", text)) <= set(optseg.__all__), page
        for file, anchor in re.findall(r"\]\((?!https:)([^#)]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), file
            headings = re.findall(r"(?m)^#+ (.*)$", target.read_text("utf-8")) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings
            ], anchor
    assert f"version: {optseg.__version__}" in (root / "CITATION.cff").read_text("utf-8")
