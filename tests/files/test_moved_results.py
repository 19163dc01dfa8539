"""A result that was moved away from the inputs that its recipe keeps by path."""

import numpy as np
import pytest
from messages import facts

import optseg
from optseg import OptsegError
from optseg.files.manifest import Manifest, write_manifest
from optseg.files.recipe import refuse_missing_inputs


def write_recipe(folder, step, line):
    (folder / "recipe.toml").write_text(f'format = 1\nstep = "{step}"\n[files]\n{line}\n')


@pytest.mark.parametrize(
    ("step", "name"), [("analyse", "responses"), ("score", "responses"), ("train_sounds", "data")]
)
def test_a_repeat_says_that_the_recipe_names_the_lost_file(tmp_path, step, name):
    write_recipe(tmp_path, step, f'{name} = "../lost.csv"')
    with pytest.raises(OptsegError, match=facts("recipe.toml", name, "../lost.csv", "moved")):
        optseg.repeat(tmp_path)


def test_replacing_primes_says_so_too(tmp_path):
    write_recipe(tmp_path, "make_primes", 'targets = "a.csv"\nassociations = "../lost.csv"')
    write_manifest(tmp_path, Manifest("primes", {}))
    with pytest.raises(OptsegError, match=facts("recipe.toml", "associations", "../lost.csv")):
        optseg.replace_primes(tmp_path, rejected="cat")


def test_a_models_name_is_no_lost_file(tmp_path):
    write_recipe(tmp_path, "associate", 'vectors = ["glove", "owner/model@3", "D:/lost.txt"]')
    with pytest.raises(OptsegError, match=facts("D:/lost.txt")):
        refuse_missing_inputs(tmp_path)


@pytest.mark.slow
def test_lists_whose_vectors_are_lost_take_new_ones(tmp_path, simulated):
    rng = np.random.default_rng(1)
    lines = [f"{item} {' '.join(map(str, rng.normal(size=4)))}\n" for item in simulated["item"]]
    vectors = tmp_path / "lost.txt"
    vectors.write_text("".join(lines))
    lists = optseg.make_lists(simulated, size=10, vectors=vectors, effort=0.01, seed=1)
    folder = lists.save(tmp_path / "lists")
    vectors = vectors.rename(tmp_path / "found.txt")
    refusal = facts("recipe.toml", "vectors", "../lost.txt")
    with pytest.raises(OptsegError, match=refusal):
        optseg.replace_items(folder, match="rating")
    with pytest.raises(OptsegError, match=refusal):
        optseg.simulate_power(lists=folder, d=0.5, participants=10)
    assert len(optseg.replace_items(folder, vectors=vectors).items) == 20
