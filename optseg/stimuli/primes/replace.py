"""Replace some primes, and keep the rest, which someone has read already."""

from dataclasses import replace

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.files.tables import Reader, name_key, read_table
from optseg.stimuli.nonwords.letters import composed
from optseg.stimuli.primes.make import build
from optseg.stimuli.primes.result import Primes
from optseg.stimuli.primes.spec import PrimesSpec, ReplacePrimesSpec


def replace_some(asked: ReplacePrimesSpec) -> Primes:
    """The result's recipe holds the earlier primes, so it repeats without their folder."""
    folder = asked.folder
    is_ours = folder.is_dir() and manifest.kind_of(folder) == "primes"
    if not isinstance(spec := read_recipe(folder)[1] if is_ours else None, PrimesSpec):
        raise OptsegError(
            f"{folder} has no recipe for primes. Name a folder from `{command('make_primes')}`."
        )
    previous = replace(read_table(folder), filename="previous.csv")
    chosen = previous.text("prime_type") != "identity"
    primes, targets = (previous.text(name)[chosen] for name in ("prime", "target"))
    known = {name_key(name): name for name in [*primes, *(primes + ":" + targets)]}
    keys = [name_key(composed(name)) for name in asked.rejected]
    if absent := [key for key in keys if key not in known]:
        is_target = any(key in map(name_key, previous.text("target")) for key in absent)
        hint = " To replace a target, change the targets and make the primes again." * is_target
        raise OptsegError(f"{folder} has no prime {listing(absent, last='or')}.{hint}")
    rejected = list(dict.fromkeys([*spec.rejected, *map(known.__getitem__, keys)]))
    reader = Reader(spec := spec.but(rejected=rejected, previous=previous))
    reader.also_read.append(folder / "recipe.toml")
    return build(spec, reader)
