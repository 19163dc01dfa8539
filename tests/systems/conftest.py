"""Windows Python under Wine, as .ci/wine builds it in the folder that OPTSEG_TEST_WINE names."""

import os
import queue
import re
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

PATIENCE_SECONDS = 900  # only a program that hangs takes this long
# With these, Windows Python would use this machine's source, caches or encoding.
LINUX_SETTINGS = re.compile(r"PYTHON|OPTSEG_|NUMBA_|PYTEST_|COV|TMP|TEMP|XDG_")
# Wine's services and desktop inherit the pipes of the program that first needs them, whose output
# would then never end. So this program starts them, and keeps them running.
KEEP_WINE_RUNNING = (
    "import ctypes; ctypes.windll.user32.GetDesktopWindow(); print('ready'); input()"
)


class Program:
    """A program that is running. Its output and its errors are read together, line by line."""

    def __init__(self, process):
        self.process, self.output, self._lines = process, "", queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line.decode("utf-8", "replace").replace("\r\n", "\n"))
        self._lines.put(None)

    def _next_line(self):
        line = self._lines.get(timeout=PATIENCE_SECONDS)
        self.output += line or ""
        return line

    def wait_for(self, pattern):
        """Return the next match of the pattern in its output."""
        for line in iter(self._next_line, None):
            if found := re.search(pattern, line):
                return found
        pytest.fail(f"The program ended without printing {pattern}:\n{self.output}")

    def tell(self, line):
        self.process.stdin.write(f"{line}\n".encode())

    def finish(self):
        """Wait for its end, which must be a clean one. Return all that it printed."""
        self.process.stdin.close()
        while self._next_line() is not None:
            pass
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.output
        assert "Traceback" not in self.output, self.output
        return self.output


@contextmanager
def running(command, folder, environment):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(list(map(str, command)), 0, cwd=folder, env=environment, **streams)
    try:
        yield Program(process)
    finally:
        process.kill()
        process.wait()
        process.stdin.close()


class Wine:
    def __init__(self, folder, prefix, display):
        self.folder = folder
        self.environment = {k: v for k, v in os.environ.items() if not LINUX_SETTINGS.match(k)}
        self.environment |= {"WINEPREFIX": str(prefix), "DISPLAY": display}

    def python(self, folder, *arguments, **settings):
        """Start Windows Python in a folder, for the length of a `with` block."""
        command = [self.folder / "python", "-u", *arguments]
        return running(command, folder, self.environment | settings)

    def optseg(self, folder, *arguments):
        return self.python(folder, "-m", "optseg", *arguments)


def sources_in(package):
    files = (path for path in package.rglob("*") if path.suffix in (".py", ".js"))
    return {path.relative_to(package): path.read_bytes() for path in files}


def prefix_like(built, prefix):
    """Make a prefix with the same drive C. Its programs get a Wine server, and so a display, of
    their own, while other tests run in parallel."""
    shutil.copytree(built, prefix, symlinks=True, ignore=shutil.ignore_patterns("drive_c"))
    (prefix / "drive_c").symlink_to(built / "drive_c")
    return prefix


@pytest.fixture(scope="session")
def wine(root, tmp_path_factory):
    if not os.environ.get("OPTSEG_TEST_WINE"):
        pytest.skip("needs Windows Python: run .ci/wine DIR, and set OPTSEG_TEST_WINE to DIR")
    folder = Path(os.environ["OPTSEG_TEST_WINE"]).resolve()
    installed = list(folder.glob("prefix/drive_c/users/*/*/Lib/site-packages/optseg"))
    if not installed or sources_in(installed[0]) != sources_in(root / "optseg"):
        pytest.fail(f"{folder} does not have this source of optseg. Run: .ci/wine {folder}")
    screen = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1024x768x24".split()
    with ExitStack() as stack:
        server = stack.enter_context(running(screen, folder, None))
        stack.callback(server.process.wait)
        stack.callback(server.process.terminate)  # so that it removes its lock file
        prefix = prefix_like(folder / "prefix", tmp_path_factory.mktemp("wine") / "prefix")
        wine = Wine(folder, prefix, ":" + server.wait_for(r"^\d+$")[0])
        waiting = stack.enter_context(wine.python(folder, "-c", KEEP_WINE_RUNNING))
        waiting.wait_for("ready")
        yield wine


@pytest.fixture(scope="session")
def start_on_linux():
    return lambda command, folder, **settings: running(command, folder, os.environ | settings)


@pytest.fixture
def project(tmp_path):
    """An empty folder whose name has a space, an accent, and letters that cp1252 lacks."""
    (folder := tmp_path / "Étude слов").mkdir()
    return folder
