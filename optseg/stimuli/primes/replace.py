"""The step `replace_primes`: replace some, and keep the rest, which someone has read already."""

from dataclasses import replace
from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.files import manifest
from optseg.files.recipe import read_recipe, refuse_missing_inputs
from optseg.files.tables import Reader, Table, name_key, read_table
from optseg.stimuli.letters import compose_characters
from optseg.stimuli.primes.make import build_primes
from optseg.stimuli.primes.result import Primes
from optseg.stimuli.primes.spec import PrimesSpec, ReplacePrimesSpec


def replace_primes(request: ReplacePrimesSpec) -> Primes:
    """Return a folder's primes with new ones for those that are rejected, and for new targets.

    The result's recipe holds the earlier primes, so it repeats without their folder.
    """
    folder = request.folder
    spec = _read_primes_spec(folder)
    refuse_missing_inputs(folder)
    previous = replace(read_table(folder), filename="previous.csv")
    rejected = list(dict.fromkeys([*spec.rejected, *_primes_to_replace(request, previous)]))
    spec = spec.with_changes(
        targets=spec.targets if request.targets is None else request.targets,
        sheet=request.sheet + spec.sheet,
        encoding=request.encoding or spec.encoding,
        seed=spec.seed if request.seed is None else request.seed,
        rejected=rejected,
        previous=previous,
    )
    reader = Reader(spec)
    reader.other_input_files.append(folder / "recipe.toml")
    return build_primes(spec, reader)


def _read_primes_spec(folder: Path) -> PrimesSpec:
    """Return the spec in a folder's recipe, and refuse a folder that holds no primes."""
    if folder.is_dir() and manifest.folder_kind(folder) == "primes":
        _, spec = read_recipe(folder)
        if isinstance(spec, PrimesSpec):
            return spec
    raise OptsegError(
        f"{folder} has no recipe for primes. Name a folder from `{command('make_primes')}`."
    )


def _primes_to_replace(request: ReplacePrimesSpec, previous: Table) -> list[str]:
    """Return each rejected "prime" or "prime:target" as the folder spells it.

    It refuses a name that the folder lacks, and a request that would change nothing.
    """
    if not request.rejected and request.targets is None:
        raise OptsegError(
            f"Name the primes to replace, as in {option('rejected', 'a,b')}, or give new targets."
        )
    is_replaceable = previous.text("prime_type") != "identity"
    primes = previous.text("prime")[is_replaceable]
    pairs = primes + ":" + previous.text("target")[is_replaceable]
    name_by_key = {name_key(name): name for name in [*primes, *pairs]}
    keys = [name_key(compose_characters(name)) for name in request.rejected]
    if absent := [key for key in keys if key not in name_by_key]:
        message = f"{request.folder} has no prime {listing(absent, conjunction='or')}."
        if any(name_key(target) in absent for target in previous.text("target")):
            message += (
                " To replace a target, replace it in its own folder, and give the new folder "
                f"here as {option('targets')}."
            )
        raise OptsegError(message)
    return [name_by_key[key] for key in keys]
