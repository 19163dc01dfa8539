import gc
import os
import re
import signal
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from kept_cache import kept_cache
from needs import DATA, ROOT, find_chromium

MOST_WORKERS = 6  # each may hold a few GB of models and word lists
# The long files start first, so that no worker is left alone with one. Those that compute take
# turns with those that wait, and the engine is compiled while the other workers do not need it.
FIRST = [
    "systems/test_other_pythons.py",
    "systems/test_wine_steps.py",
    "experiment/online/test_every_browser.py",
    "engine/test_anticluster.py",
    "experiment/runners/test_window.py",
    "experiment/online/test_player.py",
    "app/test_faces_agree.py",
    "test_docs.py",
    "systems/test_wine_servers.py",
    "experiment/online/test_devices.py",
    "systems/test_one_line_install.py",
    "experiment/export/test_builder.py",
    "app/test_steps.py",
    "analysis/scores/test_score.py",
    "experiment/online/test_jatos.py",
    "test_public_names.py",
    "app/test_builder.py",
    "app/test_versions.py",
    "stimuli/puns/test_puns.py",
    "stimuli/lists/test_report.py",
    "test_packaging.py",
]


def pytest_configure(config):
    gc.set_threshold(100_000)  # as in the terminal and the app
    # A shell's background job ignores Ctrl+C, and so would the programs that tests stop with it.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(config, "workerinput"):
        return
    # The workers, and every program that a test starts, inherit the rest.
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    patch.setenv(
        "OPTSEG_CACHE", str(kept_cache(ROOT / "optseg", ROOT / ".pytest_cache" / "optseg"))
    )
    # Kernels are kept by the hash of their source, so all runs and all processes can share them.
    kernels = os.environ.get("NUMBA_CACHE_DIR") or str(ROOT / ".pytest_cache" / "kernels")
    patch.setenv("NUMBA_CACHE_DIR", kernels)
    patch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
    # Or each of those programs would compile optseg's source again.
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    patch.setattr(sys, "dont_write_bytecode", False)


def pytest_xdist_auto_num_workers(config):
    """Return one more than the cores where tests wait, as slow ones do. Named files get none."""
    from joblib import cpu_count  # which knows a container's limits

    if not {Path(argument).resolve() for argument in config.args} <= {ROOT, ROOT / "tests"}:
        return 0
    if config.option.markexpr == "not slow":
        return min(cpu_count(), MOST_WORKERS)
    return min(cpu_count() + 1, MOST_WORKERS)


def pytest_collection_modifyitems(items):
    places = {ROOT / "tests" / name: place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(scope="session", autouse=True)
def _every_column_has_a_meaning():
    """So each test that saves a folder checks its codebook too."""
    from optseg.files import codebook

    def fail(file, name):
        pytest.fail(f'"{name}" in {file} has no meaning. Give it one: see files/codebook.py.')

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(codebook, "blank_description", fail)
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPTSEG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def samples():
    return ROOT / "tests" / "samples"


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture(scope="session")
def wordnet(data):
    import nltk

    nltk.data.path.append(str(data / "nltk_data"))


@pytest.fixture(scope="session")
def hub():
    """Returns a model's name, or skips the test if the model cannot be had."""
    from huggingface_hub import hf_hub_download

    @cache  # a hub that is out of reach is slow to give up on
    def fault(name):
        try:
            hf_hub_download(name, "config.json")
        except OSError as error:
            return f"needs {name} from the Hugging Face hub: {error}"

    def hub(name):
        return pytest.skip(fault(name)) if fault(name) else name

    return hub


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can reach this machine alone."""
    from playwright.sync_api import sync_playwright

    program = find_chromium()
    with sync_playwright() as driver:
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        # Each window would spend a second on the pop-ups of an address bar that nobody sees. A
        # list of features to turn off replaces Playwright's own, so that one is asked for first.
        with closing(driver.chromium.launch(executable_path=program, args=flags)) as plain:
            command = plain.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
        off = re.findall(r"--disable-features=(\S+)", command)
        off += ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"]
        flags.append("--disable-features=" + ",".join(off))
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def photos(tmp_path):
    """24 simulated pictures in two subfolders: noise around a colour of their own."""
    from PIL import Image

    rng = np.random.default_rng(0)
    for number in range(24):
        pixels = rng.normal(rng.uniform(40, 215, 3), rng.uniform(2, 40), (30, 40, 3)).clip(0, 255)
        path = tmp_path / "photos" / ("dogs", "café s")[number % 2] / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.astype(np.uint8)).save(path)
    return tmp_path / "photos"


@pytest.fixture
def simulated():
    """120 simulated items, with a normal, a skewed and a whole-number feature, and a category."""
    rng = np.random.default_rng(5)
    return pd.DataFrame(
        {
            "item": [f"i{number}" for number in range(120)],
            "rating": rng.normal(5, 1, 120).round(2),
            "rt": rng.lognormal(6, 0.4, 120).round(1),
            "length": rng.integers(3, 9, 120),
            "room": rng.choice(["kitchen", "bath", "garden"], 120, p=[0.5, 0.3, 0.2]),
        }
    )


@pytest.fixture(scope="session")
def small_lexicon(tmp_path_factory):
    """A file of the 3,000 most frequent English words, on which any step takes a moment."""
    from optseg.languages import language_pack

    english = language_pack("en")
    words = [word for word in english.lexicon if word.isalpha() and len(word) > 3][:3000]
    table = english.zipf().rename("frequency").rename_axis("word").reindex(words).dropna()
    path = tmp_path_factory.mktemp("lexicon") / "small.csv"
    table.to_csv(path)
    return path


@pytest.fixture
def trials():
    """Simulated: 16 people by 48 items. Rare words take 10% longer, and related primes 5% less."""
    rng = np.random.default_rng(1)
    p, i = np.indices((16, 48)).reshape(2, -1)
    prime = np.array(["neutral", "related", "unrelated"])[(p + i // 2) % 3]
    logs = 6.3 + 0.1 * (i % 2) - 0.05 * (prime == "related") + rng.normal(0, 0.12, len(p))
    logs += rng.normal(0, 0.15, 16)[p] + rng.normal(0, 0.03, 48)[i]
    return pd.DataFrame(
        {
            "participant": [f"p{n:02}" for n in p],
            "item": [f"w{n:02}" for n in i],
            "frequency": np.where(i % 2, "low", "high"),
            "prime": prime,
            "rt": np.exp(logs).round(),
            "correct": (rng.random(len(p)) > 0.06 + 0.08 * (i % 2)).astype(int),
        }
    )


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder. Returns its exit code, and all that it printed."""
    import shlex

    from optseg.cli import main

    monkeypatch.chdir(tmp_path)

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command) if isinstance(command, str) else list(map(str, command)))
        printed, code = "".join(capsys.readouterr()), stop.value.code
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run
