"""The quick tier on the oldest and the newest Python that optseg claims. See .ci/pythons."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import tomli
from packaging.requirements import Requirement
from packaging.version import Version

pytestmark = pytest.mark.other_pythons


@pytest.fixture(scope="module")
def project(root):
    return tomli.loads((root / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture(scope="module")
def claimed(project):
    versions = re.findall(r"Python :: (3\.\d+)", "\n".join(project["classifiers"]))
    return {"oldest": min(versions, key=Version), "newest": max(versions, key=Version)}


@pytest.fixture
def python(root):
    """Return a function that runs the oldest or the newest Python, and returns what it printed."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env["PYTHONPATH"] = str(root)

    def python(which, *arguments):
        program = Path(os.environ["OPTSEG_TEST_PYTHONS"], which, "bin", "python")
        done = subprocess.run(
            [program, *arguments], cwd=root, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    return python


@pytest.mark.parametrize("which", ["oldest", "newest"])
def test_the_quick_tier_passes(python, claimed, which):
    assert python(which, "--version").startswith(f"Python {claimed[which]}.")
    options = ["-m", "not slow", "-n", "0", "-q", "-p", "no:cacheprovider"]
    assert " passed" in python(which, "-m", "pytest", *options)


def test_the_oldest_python_is_the_first_that_pip_accepts_and_has_the_oldest_pandas(
    python, claimed, project
):
    assert project["requires-python"] == f">={claimed['oldest']}"
    requirements = map(Requirement, project["dependencies"])
    (bound,) = next(wanted for wanted in requirements if wanted.name == "pandas").specifier
    installed = python("oldest", "-c", "import pandas; print(pandas.__version__)")
    assert Version(installed) == Version(bound.version)
