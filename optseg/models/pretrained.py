"""Pretrained models, from the Hugging Face hub or a folder. Their own code is never run.

Throughout, `name` is a model's name on the hub, or the path of its folder.
"""

import hashlib
import json
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import huggingface_hub

from optseg.core.errors import OptsegError
from optseg.core.extras import require_module
from optseg.core.progress import announce, progress_bar
from optseg.core.slow_imports import hub_errors, hub_utils, sentence_transformers, transformers
from optseg.files.disk import sha256_of
from optseg.files.listings import paths_in

PUN_MODEL = "sentence-transformers/all-mpnet-base-v2"  # the pun model reads its layers
TOKENS_PER_BATCH = 768
_MODULES_FILE = "modules.json"  # a sentence-transformers model's list of its steps


def require_model_libraries(name: str) -> None:
    """Refuse to load the named model unless PyTorch and transformers are installed."""
    is_intel_mac = sys.platform == "darwin" and platform.machine() == "x86_64"
    if is_intel_mac and not find_spec("torch"):
        raise OptsegError(
            f'The model "{name}" needs PyTorch 2.4 or later, which cannot be installed on a Mac '
            "with an Intel processor. Use another computer for this step. If this Mac has an "
            "Apple processor, install a Python that is made for it."
        )
    for module in ("transformers", "torch"):
        require_module(module, f'The model "{name}"', "models")


@contextmanager
def _loading_model(name: str) -> Iterator[None]:
    """Quieten transformers, and turn any error in the block into a message about this model."""
    require_model_libraries(name)
    transformers.logging.set_verbosity_error()  # It would warn of the unused heads.
    # Turning off the bar "Loading weights" also turns off the hub's bars for downloads.
    shows_downloads = not hub_utils.are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()
    if shows_downloads:
        hub_utils.enable_progress_bars()
    try:
        yield
    except OptsegError:
        raise
    except Exception as error:  # the hub, the network and the files each raise their own
        reason = str(error).strip().split("\n")[0][:200]
        raise OptsegError(
            f'Could not load the model "{name}": {reason}\n'
            "Check the name and your connection, or download the model and name its folder."
        ) from error


def load_with_auto_class(name: str, auto_class: str) -> Any:
    """Load a model or a part of one with a class of transformers, such as "AutoTokenizer"."""
    with _loading_model(name):
        return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False)


def load_model(name: str, auto_class: str = "AutoModel") -> Any:
    """Load a transformers model for inference, in 32-bit floats, and tell the user so."""
    require_model_libraries(name)
    announce(f"Loading {name}.")
    return load_with_auto_class(name, auto_class).float().eval()


def load_tokenizer(name: str) -> Any:
    """Load a model's tokenizer. One without a token for padding pads with its end token."""
    tokenizer = load_with_auto_class(name, "AutoTokenizer")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def _model_file(name: str, file_name: str) -> Path | None:
    """Return the path of one of a model's files, downloaded if need be, or None if it has none.

    Raise OSError if the hub cannot be asked.
    """
    if Path(name).is_dir():
        path = Path(name, file_name)
        return path if path.is_file() else None
    cached = huggingface_hub.try_to_load_from_cache(name, file_name)
    if isinstance(cached, str):
        return Path(cached)
    if cached is not None:  # The cache also remembers which files a model does not have.
        return None
    try:
        return Path(huggingface_hub.hf_hub_download(name, file_name))
    except hub_errors.LocalEntryNotFoundError:
        raise
    except hub_errors.EntryNotFoundError:
        return None


def is_sentence_model(name: str) -> bool:
    """Return whether a model is made for sentence-transformers, which must then do the pooling.

    Refuse one that has settings for pooling but lacks its list of modules.
    """
    with _loading_model(name):
        with suppress(OSError):
            if _model_file(name, _MODULES_FILE):
                return True
            if not Path(name).is_dir():
                return False
        try:
            has_pooling = _model_file(name, "1_Pooling/config.json") is not None
        except OSError:
            if isinstance(huggingface_hub.try_to_load_from_cache(name, "config.json"), str):
                announce(
                    f'Note: The hub cannot be asked whether "{name}" has its own way of pooling, '
                    "so an item is the mean of its tokens. To be sure, run this again online."
                )
            return False
        if has_pooling:  # The library would take the mean of the tokens, without a warning.
            raise OptsegError(
                f'"{name}" is a sentence-transformers model, but its {_MODULES_FILE} is not on '
                "this computer. Run this once while you are online, or download all of its files."
            )
        return False


def load_sentence_model(name: str) -> Any:
    """Load a sentence-transformers model for inference. Refuse one that needs code of its own."""
    require_module("sentence_transformers", f'The model "{name}"', "models")
    announce(f"Loading {name}.")
    with _loading_model(name):
        # This is checked here too, because older releases of the library run any folder's code.
        for module in _sentence_model_modules(name):
            if not module["type"].startswith("sentence_transformers."):
                raise OptsegError(
                    f'"{name}" needs code of its own ({module["type"]}), and optseg never runs a '
                    "model's code. Choose another model."
                )
        model = sentence_transformers.SentenceTransformer(
            name, device="cpu", trust_remote_code=False
        )
        return model.float().eval()


def _sentence_model_modules(name: str) -> list[dict[str, Any]]:
    """Return the entries of a model's modules.json, or none if it has no such file."""
    file = _model_file(name, _MODULES_FILE)
    return json.loads(file.read_bytes()) if file else []


def version_of_model(name: str) -> str:
    """Return what identifies a model's version: its folder's hash, or its revision on the hub.

    The revision is known once the model has been downloaded. Until then, `name` is returned.
    """
    if Path(name).is_dir():
        paths = list(paths_in(Path(name)))
        # Pooling settings and Dense layers have folders of their own.
        for module in _sentence_model_modules(name):
            if module["path"]:
                paths += paths_in(Path(name, module["path"]), "**/*")
        file_hashes = [sha256_of(path) for path in paths if path.is_file()]
        return hashlib.sha256("".join(file_hashes).encode()).hexdigest()
    for file_name in ("config.json", _MODULES_FILE):
        cached = huggingface_hub.try_to_load_from_cache(name, file_name)
        if isinstance(cached, str):
            return Path(cached).parent.name
    return name


def batches_by_length(lengths: Sequence[int], task: str, max_length: int) -> Iterator[list[int]]:
    """Yield the indices of texts in batches of similar length, the longest first.

    `lengths` are in tokens. Texts longer than `max_length` are left out. A progress bar is shown
    with the title `task`.
    """
    remaining = [index for index, length in enumerate(lengths) if length <= max_length]
    remaining.sort(key=lengths.__getitem__)
    n_texts = len(remaining)
    with progress_bar(task) as progress:
        while remaining:
            longest = max(1, lengths[remaining[-1]])
            batch_size = max(1, TOKENS_PER_BATCH // longest)
            yield remaining[-batch_size:]
            del remaining[-batch_size:]
            progress(1 - len(remaining) / n_texts)
