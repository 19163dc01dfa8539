"""Every public name is described, with an example that runs."""

import doctest
import inspect
from importlib import import_module

import pytest

import optseg
from optseg.core.step import steps
from optseg.models.pretrained import PUN_MODEL
from optseg.stimuli.puns.constants import SENSE_MODEL

MARKS_OF_EXAMPLES = {
    "screen_puns": ("data", "hub"),
    "Puns": ("data", "hub"),
    "train_vectors": ("models",),
}


@pytest.mark.parametrize("name", optseg.__all__)
def test_the_docstring_is_whole(name):
    thing = getattr(optseg, name)
    text = inspect.cleandoc(thing.__doc__)
    assert "Examples\n---" in text
    if inspect.isfunction(thing):
        for parameter in inspect.signature(thing).parameters:
            assert f"\n{parameter} : " in text or f"\n**{parameter}\n" in text
        assert "Returns\n---" in text or name == "listening"
    elif issubclass(thing, optseg.Result):
        for table in getattr(thing, "tables", ()):
            assert f"\n{table} : DataFrame" in text


def with_marks(name):
    marks = [getattr(pytest.mark, mark) for mark in MARKS_OF_EXAMPLES.get(name, ())]
    return pytest.param(name, marks=marks)


@pytest.mark.parametrize("name", [with_marks(name) for name in optseg.__all__])
def test_the_example_runs(name, tmp_path, monkeypatch, request):
    if name in ("screen_puns", "Puns"):
        request.getfixturevalue("wordnet")
        for model in (PUN_MODEL, SENSE_MODEL):
            request.getfixturevalue("hub")(model)
    monkeypatch.chdir(tmp_path)
    text = getattr(optseg, name).__doc__
    example = doctest.DocTestParser().get_doctest(text, {"optseg": optseg}, name, None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert outcome.attempted and not outcome.failed


def test_the_examples_of_private_functions_run(root):
    public = {getattr(optseg, name).__doc__ for name in optseg.__all__}
    public |= {step.spec.__doc__ for step in steps().values()}
    runner = doctest.DocTestRunner()
    for file in (root / "optseg").rglob("*.py"):
        if ">>>" in file.read_text("utf-8"):
            name = ".".join(file.relative_to(root).with_suffix("").parts)
            for example in doctest.DocTestFinder().find(
                import_module(name.removesuffix(".__init__"))
            ):
                if example.docstring not in public:
                    runner.run(example)
    assert runner.tries and not runner.failures
