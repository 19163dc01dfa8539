"""Pretrained models, from the Hugging Face hub or a folder. Their own code is never run."""

import hashlib
import json
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError, require
from optseg.core.progress import progress_bar, say
from optseg.files.disk import sha256_of
from optseg.files.listings import paths_in

PUN_MODEL = "sentence-transformers/all-mpnet-base-v2"  # the pun model reads its layers
BATCH_TOKENS = 768
_STEPS = "modules.json"  # a sentence-transformers model's list of its steps


def require_extra(name: str) -> None:
    if (sys.platform, platform.machine()) == ("darwin", "x86_64") and not find_spec("torch"):
        raise OptsegError(
            f'The model "{name}" needs PyTorch 2.4 or later, which cannot be installed on a Mac '
            "with an Intel processor. Use another computer for this step. If this Mac has an "
            "Apple processor, install a Python that is made for it."
        )
    for module in ("transformers", "torch"):
        require(module, f'The model "{name}"', "models")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    require_extra(name)
    if "pyglet.gl" in sys.modules:
        # After a study's window, importing torch's GPU compiler crashes Python on Linux, where
        # Mesa has loaded another LLVM. Nothing here uses a GPU.
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    import transformers
    from huggingface_hub import utils

    transformers.logging.set_verbosity_error()  # about the unused heads
    shows_downloads = not utils.are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()  # "Loading weights", but the hub's bars go with it
    if shows_downloads:
        utils.enable_progress_bars()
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


def load(name: str, kind: str) -> Any:
    """`kind` is one of transformers' Auto classes."""
    with _loading(name):
        import transformers

        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False)


def load_model(name: str, kind: str = "AutoModel") -> Any:
    require_extra(name)
    say(f"Loading {name}.")
    return load(name, kind).float().eval()


def _file(name: str, file: str) -> Path | None:
    """One of a model's files, or None if it has none such. An OSError if the hub cannot say."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    # The cache also remembers which files a model does not have.
    if (cached := try_to_load_from_cache(name, file)) is not None:
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(name, file))
    except errors.LocalEntryNotFoundError:
        raise
    except errors.EntryNotFoundError:
        return None


def is_sentence_model(name: str) -> bool:
    """Whether it is made for sentence-transformers, which must then do the pooling."""
    with _loading(name):
        with suppress(OSError):
            if _file(name, _STEPS):
                return True
            if not Path(name).is_dir():
                return False
        try:
            has_pooling = _file(name, "1_Pooling/config.json") is not None
        except OSError:
            from huggingface_hub import try_to_load_from_cache

            if isinstance(try_to_load_from_cache(name, "config.json"), str):
                say(
                    f'Note: The hub cannot be asked whether "{name}" has its own way of pooling, '
                    "so an item is the mean of its tokens. To be sure, run this again online."
                )
            return False
        if has_pooling:  # the library would take the mean, unasked
            raise OptsegError(
                f'"{name}" is a sentence-transformers model, but its {_STEPS} is not on this '
                "computer. Run this once while you are online, or download all of its files."
            )
        return False


def load_sentence_model(name: str) -> Any:
    require("sentence_transformers", f'The model "{name}"', "models")
    say(f"Loading {name}.")
    with _loading(name):
        # Checked here too, because older releases of the library run the code in any folder.
        for step in _steps(name):
            if not step["type"].startswith("sentence_transformers."):
                raise OptsegError(
                    f'"{name}" needs code of its own ({step["type"]}), and optseg never runs a '
                    "model's code. Choose another model."
                )
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(name, device="cpu", trust_remote_code=False).float().eval()


def _steps(name: str) -> list[dict[str, Any]]:
    file = _file(name, _STEPS)
    return json.loads(file.read_bytes()) if file else []


def load_tokenizer(name: str) -> Any:
    tokenizer = load(name, "AutoTokenizer")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def identity(name: str) -> str:
    """The hash of a folder's files, or the revision that the hub gave, once it is loaded."""
    if Path(name).is_dir():
        files = [file for file in paths_in(Path(name)) if file.is_file()]
        # Pooling settings and Dense layers have folders of their own.
        for folder in filter(None, (step["path"] for step in _steps(name))):
            files += [file for file in paths_in(Path(name, folder), "**/*") if file.is_file()]
        return hashlib.sha256("".join(map(sha256_of, files)).encode()).hexdigest()
    from huggingface_hub import try_to_load_from_cache

    cached = (try_to_load_from_cache(name, file) for file in ("config.json", _STEPS))
    return next((Path(file).parent.name for file in cached if isinstance(file, str)), name)


def batches(lengths: Sequence[int], task: str, longest: int) -> Iterator[list[int]]:
    """The places of texts of like length, a few at a time. Those above `longest` are in none."""
    queue = sorted((at for at, n in enumerate(lengths) if n <= longest), key=lengths.__getitem__)
    total = len(queue)
    with progress_bar(task) as progress:
        while queue:
            size = max(1, BATCH_TOKENS // max(1, lengths[queue[-1]]))
            yield queue[-size:]
            del queue[-size:]
            progress(1 - len(queue) / total)
