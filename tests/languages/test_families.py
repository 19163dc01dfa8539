from optseg.languages.families import FamilyRules, Links, build_families


def families_of(letters, *links):
    names = build_families(FamilyRules([(letter,) for letter in letters], links))
    members = {}
    for letter, name in zip(letters, names, strict=True):
        members[name] = members.get(name, "") + letter
    return list(members.values())


def test_words_that_share_any_key_are_one_family():
    first, second, third = build_families(FamilyRules([("a", "b"), ("c", "b"), ("d", "e")]))
    assert first == second != third


def test_a_link_may_run_through_a_key_of_no_word():
    assert families_of("abc", Links([("a", "x"), ("c", "x")])) == ["ac", "b"]


def test_earlier_links_win_where_a_family_would_grow_too_large():
    links = Links([("b", "c"), ("a", "b"), ("c", "d")], max_family_size=3)
    assert families_of("abcd", links) == ["abc", "d"]


def test_in_a_long_chain_most_pairs_must_be_linked():
    pairs = [("a", "b"), ("b", "c"), ("c", "d")]
    assert families_of("abcd", Links(pairs, max_chain_size=4)) == ["abcd"]
    assert families_of("abcd", Links(pairs, max_chain_size=3)) == ["ab", "cd"]
    assert families_of("abcd", Links([*pairs, ("a", "c")], max_chain_size=3)) == ["abc", "d"]
