"""Replace some primes, and keep the rest, which someone has read already."""

from dataclasses import replace

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command, option
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.files.tables import Reader, Table, name_key, read_table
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
    rejected = list(dict.fromkeys([*spec.rejected, *_named(asked, previous)]))
    spec = spec.but(
        targets=spec.targets if asked.targets is None else asked.targets,
        sheet=asked.sheet + spec.sheet,
        encoding=asked.encoding or spec.encoding,
        seed=spec.seed if asked.seed is None else asked.seed,
        rejected=rejected,
        previous=previous,
    )
    reader = Reader(spec)
    reader.also_read.append(folder / "recipe.toml")
    return build(spec, reader)


def _named(asked: ReplacePrimesSpec, previous: Table) -> list[str]:
    """Return the primes to replace, as the folder spells them."""
    if not asked.rejected and asked.targets is None:
        raise OptsegError(
            f"Name the primes to replace, as in {option('rejected', 'a,b')}, or give new targets."
        )
    chosen = previous.text("prime_type") != "identity"
    primes, targets = (previous.text(name)[chosen] for name in ("prime", "target"))
    known = {name_key(name): name for name in [*primes, *(primes + ":" + targets)]}
    keys = [name_key(composed(name)) for name in asked.rejected]
    if absent := [key for key in keys if key not in known]:
        message = f"{asked.folder} has no prime {listing(absent, last='or')}."
        if not set(map(name_key, previous.text("target"))).isdisjoint(absent):
            message += (
                " To replace a target, replace it in its own folder, and give the new folder "
                f"here as {option('targets')}."
            )
        raise OptsegError(message)
    return [known[key] for key in keys]
