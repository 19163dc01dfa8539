"""Neither mypy nor import-linter can see through core/slow_imports.py, so these tests do."""

import ast
import inspect
from importlib.util import find_spec
from pkgutil import resolve_name

import pytest

from optseg.core import registry, slow_imports

# These need a display or an extra. The tests of the window and of the models use them.
OPTIONAL = ("gensim", "psychopy", "pyglet", "sentence_transformers", "torch", "transformers")


def uses_of_slow_imports(root):
    """Return each `name.attribute` in the package whose name comes from slow_imports."""
    uses = []
    for file in (root / "optseg").rglob("*.py"):
        source = file.read_text("utf-8")
        if "slow_imports" not in source:
            continue
        nodes = list(ast.walk(ast.parse(source)))
        names = {
            alias.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module == slow_imports.__name__
            for alias in node.names
        }
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in names:
                uses.append(node)
    return uses


def test_every_slow_import_is_used_and_none_is_assigned_to(root):
    uses = uses_of_slow_imports(root)
    declared = {name for name, value in vars(slow_imports).items() if "_module_name" in dir(value)}
    assert {use.value.id for use in uses} == declared
    # An assignment would change the stand-in, and not the module.
    assert not [ast.unparse(use) for use in uses if not isinstance(use.ctx, ast.Load)]


def test_inspecting_a_slow_import_does_not_import_it():
    missing = slow_imports._ImportedOnFirstUse("a_module_that_is_not_installed")
    assert inspect.unwrap(missing) is missing


@pytest.mark.slow
def test_every_attribute_of_a_slow_import_exists(root):
    for use in uses_of_slow_imports(root):
        module = getattr(slow_imports, use.value.id)
        if not module._module_name.startswith(OPTIONAL):
            assert find_spec(module._module_name) and hasattr(module, use.attr), ast.unparse(use)


@pytest.mark.slow
def test_every_place_in_the_registry_exists():
    places = [place for step in registry.STEPS.values() for place in (step.spec, step.function)]
    tables = (registry.RESULT_CLASSES, registry.OTHER_PUBLIC_NAMES, registry.TERMINAL_FUNCTIONS)
    places += [place for table in tables for place in table.values()]
    assert all(callable(resolve_name(place)) for place in places)
