"""The manual's lines for someone who has no Python. `.ci/uv-tool` fetches what they need.

docs/install.md says which downloads are left out.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.installs
# Every Mac and Linux has these, and uv or git uses them.
PROGRAMS = "sh basename cat cp dirname mkdir realpath sed uname".split()


@pytest.fixture(scope="module")
def fetched():
    if not (folder := os.environ.get("OPTSEG_TEST_UV")):
        pytest.skip("needs what .ci/uv-tool fetches: set OPTSEG_TEST_UV")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def manual(root):
    return (root / "docs/install.md").read_text("utf-8")


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """A git repository of the checkout as it is now, with what has not been committed."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=root, text=True).split("\0"):
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)
    return folder


def write_script(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n", "utf-8")
    path.chmod(0o755)


def bare_computer(folder, fetched, *more_programs):
    """Return the environment of a new user, who has a browser but no Python, uv or optseg."""
    from uv import find_uv_bin

    home, programs = folder / "Zoë Smith", folder / "programs"
    for new in (home, programs):
        new.mkdir()
    for name in (*PROGRAMS, *more_programs):
        (programs / name).symlink_to(shutil.which(name))
    installer = f'mkdir -p "$HOME/.local/bin"; cp "{find_uv_bin()}" "$HOME/.local/bin"'
    write_script(programs / "curl", f'echo "$*" >> "$HOME/fetched"; echo \'{installer}\'')
    write_script(programs / "browser", 'echo "$1" > "$HOME/link"')
    return {
        "HOME": str(home),
        "PATH": str(programs),
        "LANG": "C.UTF-8",
        "BROWSER": "browser",
        "UV_OFFLINE": "1",
        "UV_CACHE_DIR": str(fetched / "cache"),
        "UV_PYTHON_SEARCH_PATH": str(fetched / "python/bin"),
        "NUMBA_CACHE_DIR": os.environ["NUMBA_CACHE_DIR"],
    }


@contextmanager
def pasted(manual, source, env):
    """Paste the line for Mac and Linux. Yield the link that the browser is told to open."""
    (line,) = re.findall(r"(?m)^    (.*install\.sh.*)$", manual)
    link = Path(env["HOME"], "link")
    command = ["/bin/sh", "-c", line.replace("git+URL", source)]
    with subprocess.Popen(command, env=env, cwd=env["HOME"], start_new_session=True) as shell:
        try:
            deadline = time.monotonic() + 600
            while not (link.exists() and link.read_text().endswith("\n")):
                assert shell.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield link.read_text().strip()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)


def in_new_terminal(command, env):
    """uv's installer has put its folder on the PATH of later terminals."""
    env = env | {"PATH": f"{env['HOME']}/.local/bin:{env['PATH']}"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(command, shell=True, env=env, cwd=env["HOME"], **options)


def test_from_a_git_address_to_a_study_in_the_app(manual, fetched, repository, browser, tmp_path):
    env, source = bare_computer(tmp_path, fetched, "git"), f"git+{repository.as_uri()}"
    home = Path(env["HOME"])
    with pasted(manual, source, env) as link, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(240_000)
        page.goto(link)
        page.wait_for_function("() => window.did_handshake")
        page.get_by_role("button", name="Ratings of names").click()
        page.wait_for_url("**/study?*")
    assert (home / "my-project/ratings/design.csv").exists()
    assert (home / "fetched").read_text().split()[-1] == "https://astral.sh/uv/install.sh"

    message = in_new_terminal("optseg study run my-project/ratings --pilot", env).stdout
    assert f'uv tool install --python 3.11 "optseg[lab] @ {source}"' in message


def test_from_a_zip_file_without_git_to_an_upgrade_and_removal(
    manual, fetched, repository, tmp_path
):
    env, archive = bare_computer(tmp_path, fetched), tmp_path / "main.zip"

    def publish(*options):
        command = ["git", "archive", "--prefix=optseg-main/", *options, "-o", archive, "HEAD"]
        subprocess.run(command, cwd=repository, check=True)

    publish()
    with pasted(manual, archive.as_uri(), env) as link:
        assert link.startswith("http://127.0.0.1:")

    publish("--add-virtual-file=optseg-main/optseg/newer.py:")
    upgrade, remove = re.findall(r"`(uv tool (?:upgrade|uninstall).*?)`", manual)
    tools = Path(env["HOME"], ".local/share/uv/tools")
    assert in_new_terminal(upgrade, env).returncode == 0
    assert list(tools.glob("optseg/lib/*/site-packages/optseg/newer.py"))
    assert in_new_terminal(remove, env).returncode == 0
    assert not (tools / "optseg").exists() and Path(env["HOME"], "my-project").is_dir()


@pytest.mark.parametrize(("has_uv", "status"), [(False, 0), (True, 0), (True, 1)])
def test_the_windows_line_starts_the_right_programs(manual, fetched, tmp_path, has_uv, status):
    (line,) = re.findall(r"(?m)^    (.*install\.ps1.*)$", manual)
    home, log = tmp_path / "Zoë Smith", tmp_path / "log"
    folder, waiting_uv = home / ".local/bin", tmp_path / "uv.exe"
    logging = f'printf "%s|" "${{0##*/}}" "$@" >> "{log}"; echo >> "{log}"'
    write_script(folder / "uv.exe" if has_uv else waiting_uv, f"{logging}; exit {status}")
    write_script(folder / "optseg.exe", logging)
    write_script(tmp_path / "powershell", f'{logging}; /bin/cp "{waiting_uv}" "{folder}"')
    env = {"HOME": str(home), "USERPROFILE": str(home), "PATH": f"{tmp_path}:/usr/bin:/bin"}
    env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "LANG": "C.UTF-8"}
    subprocess.run([fetched / "powershell/bin/pwsh", "-NoProfile", "-Command", line], env=env)

    installer = "powershell|-ExecutionPolicy|ByPass|-c|irm https://astral.sh/uv/install.ps1 | iex|"
    wanted = [] if has_uv else [installer]
    wanted.append("uv.exe|tool|install|--python|cpython-3.11-windows-x86_64-none|optseg @ git+URL|")
    if status == 0:
        wanted.append(f"optseg.exe|app|{home}/my-project|")
    assert log.read_text("utf-8").splitlines() == wanted
    assert not re.search(r"&&|\|\||\?\?", line)  # PowerShell 5 lacks these
