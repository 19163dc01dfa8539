import pytest


@pytest.fixture(scope="session")
def check_rotation():
    """What must hold of every table of primes."""

    def check(table, cells=()):
        kinds, targets = table["prime_type"].unique(), set(table["target"])
        assert not table.duplicated(["target", "prime_type"]).any()
        assert len(table) == len(kinds) * len(targets)
        assert set(table["group"]) == set(range(1, len(kinds) + 1))
        assert (table.groupby("target")["list"].nunique() == 1).all()
        assert (table.groupby(["group", "list"])["prime_type"].nunique() == 1).all()
        others = table["prime"][table["prime_type"] != "identity"].str.lower()
        assert not others.isin([target.lower() for target in targets]).any()
        for _, seen in table.groupby("group"):
            assert sorted(seen["target"]) == sorted(targets)
            assert seen["prime"].str.lower().is_unique
            for own in [seen, *(rows for _, rows in (seen.groupby(list(cells)) if cells else ()))]:
                counts = own["prime_type"].value_counts().reindex(kinds, fill_value=0)
                assert counts.max() - counts.min() <= 1

    return check
