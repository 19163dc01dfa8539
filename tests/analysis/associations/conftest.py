import runpy
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def simulate(root):
    """The benchmark's simulations, of which these tests run quick seeded versions."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "benchmarks")
        return SimpleNamespace(**runpy.run_path(str(root / "benchmarks/associations.py")))
