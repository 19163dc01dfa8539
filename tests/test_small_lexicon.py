"""A whole priming study through the command, on a lexicon that is small enough to be quick."""

import pandas as pd
import pytest


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_from_a_lexicon_to_the_effect_that_was_planted(run, small_lexicon):
    def succeed(*arguments):
        code, printed = run([*arguments[0].split(), *arguments[1:]])
        assert code == 0, printed

    words = set(pd.read_csv(small_lexicon, keep_default_na=False)["word"])
    lists = "lists --lists 1 --size 24 --where letters=6..7 --match frequency --effort 0.05"
    succeed(f"{lists} --seed 1 --out lists --lexicon", small_lexicon)
    chosen = pd.read_csv("lists/items.csv")["word"]
    assert len(chosen) == 24 and set(chosen) <= words

    succeed("nonwords lists --seed 1 --out first")
    first = pd.read_csv("first/nonwords.csv").set_index("word")["nonword"]
    succeed(f"nonwords --from first --replace {first.iloc[0]} --out nonwords")
    nonwords = pd.read_csv("nonwords/nonwords.csv").set_index("word")["nonword"]
    assert (nonwords != first).tolist() == [True] + [False] * 23
    assert not set(nonwords) & words

    succeed("primes nonwords --kinds identity,unrelated --seed 1 --out primes")
    assert len(pd.read_csv("primes/primes.csv")) == 48 * 2

    succeed("study new study --task lexical-decision --items primes --prime-ms 50 --seed 1")
    succeed("study simulate study --participants 12 --effect prime_type=unrelated:80 --seed 1")
    succeed("analyse study/simulated --out results")
    effect = (
        pd.read_csv("results/effects.csv").set_index(["outcome", "term"]).loc["rt", "prime_type"]
    )
    assert 0 < effect["low_ms"] < 80 < effect["high_ms"]
