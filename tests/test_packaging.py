import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import tomlkit
from packaging.requirements import Requirement


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(root, tmp_path):
    source = tmp_path / "source"
    unwanted = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "node_modules")
    shutil.copytree(root, source, ignore=unwanted)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(tmp_path)]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {p.name.split("-")[0] for p in (tmp_path / "site").iterdir()} == {"optseg"}
    program = (
        "import optseg; print(optseg.__file__)\n"
        "optseg.make_lists(size=5, match='arousal', method='random').save('out')"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PYTHONDONTWRITEBYTECODE": "1"}
    del env["NUMBA_CACHE_DIR"]
    installed = set((tmp_path / "site").rglob("*"))
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=env)
    assert b"site" in printed and "Warriner" in (tmp_path / "out/report.html").read_text("utf-8")
    assert set((tmp_path / "site").rglob("*")) == installed


PLATFORMS = {
    "Windows": ("win32", "Windows", "AMD64"),
    "Linux": ("linux", "Linux", "x86_64"),
    "Apple Mac": ("darwin", "Darwin", "arm64"),
    "Intel Mac": ("darwin", "Darwin", "x86_64"),
}


@pytest.fixture(params=["3.10", "3.12"])
def allows(root, request):
    """Whether pip may install that version of a package there. None if it is not asked for."""
    project = tomlkit.parse((root / "pyproject.toml").read_text("utf-8")).unwrap()["project"]

    def allows(platform, package, version, extra=None):
        keys = ("sys_platform", "platform_system", "platform_machine")
        where = dict(zip(keys, PLATFORMS[platform], strict=True), python_version=request.param)
        lines = [*project["dependencies"], *project["optional-dependencies"].get(extra, [])]
        asked = [r for r in map(Requirement, lines) if r.name == package]
        asked = [r for r in asked if r.marker is None or r.marker.evaluate(where)]
        return all(version in r.specifier for r in asked) if asked else None

    return allows


@pytest.mark.parametrize("platform", PLATFORMS)
def test_numba_is_held_back_further_where_it_has_no_newer_wheel(allows, platform):
    assert allows(platform, "numba", "0.62.1") is True
    assert allows(platform, "numba", "0.63.0") is (platform != "Intel Mac")


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_numba_that_was_never_tested_is_refused(allows, platform):
    assert allows(platform, "numba", "0.68.1") is (platform != "Intel Mac")
    assert allows(platform, "numba", "0.69.0") is False


def test_numbas_private_parts_are_used_in_one_file(root):
    private = re.compile(r"llvmlite|cgutils|_nrt\b|no_cpython_wrapper|numba\.core(?!\.event)")
    files = (root / "optseg").rglob("*.py")
    assert [file.name for file in files if private.search(file.read_text("utf-8"))] == ["simd.py"]


def test_every_kernel_is_cached_outside_the_package(root):
    texts = {file.name: file.read_text("utf-8") for file in (root / "optseg").rglob("*.py")}
    compiling = [name for name, text in texts.items() if re.search(r"\bn?jit\(", text)]
    assert compiling and all("with kernel_cache(" in texts[name] for name in compiling)


@pytest.mark.parametrize(
    ("package", "too_old", "oldest"),
    [
        ("filelock", "3.12.2", "3.12.3"),
        ("nltk", "3.9", "3.9.1"),
        ("chardet", "7.7", "7.8"),
        ("urllib3", "2.1", "2.2"),  # for read1
    ],
)
def test_lower_bounds(allows, package, too_old, oldest):
    for platform in PLATFORMS:
        assert allows(platform, package, too_old) is False
        assert allows(platform, package, oldest) is True


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_models_extra_asks_for_torch_only_where_it_has_a_wheel(allows, platform):
    wanted = None if platform == "Intel Mac" else True
    for package, version in [("torch", "2.13"), ("sentence-transformers", "6.3")]:
        assert allows(platform, package, version, "models") is wanted
    assert allows(platform, "gensim", "4.4", "models") is True
