"""The command that a missing extra's message gives, for each way of installing optseg."""

import json
import sys
from types import SimpleNamespace

import pytest

from optseg.core import extras
from optseg.core.errors import OptsegError
from optseg.core.extras import require_module

REPOSITORY = {"url": "https://example.org/optseg", "vcs_info": {"vcs": "git"}}
BRANCH = REPOSITORY | {"vcs_info": {"vcs": "git", "requested_revision": "v1"}}
ARCHIVE = {"url": "https://example.org/main.zip", "archive_info": {}}


@pytest.fixture
def advice(tmp_path, monkeypatch):
    def advice(extra, origin, modules=(), is_tool=True, platform="linux"):
        if is_tool:
            (tmp_path / "uv-receipt.toml").touch()
        record = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
        system = SimpleNamespace(prefix=tmp_path, platform=platform, executable=sys.executable)
        monkeypatch.setattr(extras, "sys", system)
        monkeypatch.setattr(extras, "find_spec", lambda name: name in modules or None)
        monkeypatch.setattr(extras.metadata, "distribution", lambda _: record)
        with pytest.raises(OptsegError) as error:
            require_module("no_such_module", "This", extra)
        return str(error.value)

    return advice


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (REPOSITORY, "git+https://example.org/optseg"),
        (BRANCH, "git+https://example.org/optseg@v1"),
        (ARCHIVE, "https://example.org/main.zip"),
        (None, "git+URL"),
    ],
)
def test_a_uv_tool_is_installed_again_from_where_it_came(advice, origin, source):
    assert advice("lab", origin).endswith(f'uv tool install --python 3.11 "optseg[lab] @ {source}"')


def test_a_uv_tool_keeps_its_other_extra(advice):
    assert "optseg[lab,models] @" in advice("models", ARCHIVE, ["psychopy"])


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_a_uv_tool_gets_the_python_that_the_manual_names(advice, root, platform):
    words = advice("lab", ARCHIVE, platform=platform).split()
    python = words[words.index("--python") + 1]
    assert ("x86_64" in python) == (platform == "win32")
    assert f"tool install --python {python} " in (root / "docs/install.md").read_text("utf-8")


def test_other_installations_use_pip_if_they_have_it(advice):
    assert 'python -m pip install "optseg[lab]"' in advice("lab", ARCHIVE, ["pip"], is_tool=False)
    assert f'uv pip install --python "{sys.executable}"' in advice("lab", ARCHIVE, is_tool=False)
