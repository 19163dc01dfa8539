"""Pretrained models, from the Hugging Face hub or a folder. Their own code is never run."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from optseg import resources
from optseg.errors import OptsegError, require
from optseg.progress import progress_bar, say

BATCH_TOKENS = 768


def require_extra(name: str) -> None:
    for module in ("transformers", "torch"):
        require(module, f'The model "{name}"', "models")


def load(name: str, kind: str) -> Any:
    """`kind` is one of transformers' Auto classes."""
    require_extra(name)
    if "pyglet.gl" in sys.modules:
        # After a study's window, importing torch's GPU compiler crashes Python on Linux, where
        # Mesa has loaded another LLVM. Nothing here uses a GPU.
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    import transformers

    transformers.logging.set_verbosity_error()  # about the unused heads
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub, the network and the files each raise their own
        raise OptsegError(
            f'Could not load the model "{name}": {str(error).strip().splitlines()[0][:200]}\n'
            "Check the name and your connection, or download the model and name its folder."
        ) from error


def load_model(name: str, kind: str = "AutoModel") -> Any:
    require_extra(name)
    say(f"Loading {name}.")
    return load(name, kind).float().eval()


def load_tokenizer(name: str) -> Any:
    tokenizer = load(name, "AutoTokenizer")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def identity(name: str) -> str:
    """The hash of a folder's files, or the revision that the hub gave, once it is loaded."""
    if Path(name).is_dir():
        files = sorted(file for file in Path(name).iterdir() if file.is_file())
        return hashlib.sha256("".join(map(resources.sha256_of, files)).encode()).hexdigest()
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else name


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
