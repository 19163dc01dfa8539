"""Numbers as people type them."""

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError
from optseg.core.arguments import read_number
from optseg.core.step import steps
from optseg.files.recipe import find_recipe
from optseg.files.tables.columns.levels import parse_contrast, parse_limit

RATINGS, COUNTS = pd.Series([1, 3.5, 6]), pd.Series([1.0, 300, 5000])
NUMERIC = [
    pytest.param(step, option, id=f"{step.name}-{option.field}")
    for step in steps().values()
    for option in step.options
    if option.input_type.in_terminal in (int, float)
]


@pytest.mark.parametrize(
    "text, value",
    [
        ("3,5", 3.5),
        ("3.5", 3.5),
        ("0,125", 0.125),
        ("1.250", 1.25),
        ("1234,567", 1234.567),
        ("1 200,5", 1200.5),
        ("1,200.5", 1200.5),
        ("1.200,5", 1200.5),
        ("1,200,000", 1.2e6),
        ("−2,4e-4", -0.00024),
        ("３，５", 3.5),
    ],
)
def test_a_number_that_has_one_reading(text, value):
    assert read_number(text, "x") == value


@pytest.mark.parametrize("text", ["", "much", "nan", "inf", "1,2,3", "3..5", "20 ms", "1e999"])
def test_a_text_that_is_no_number(text):
    with pytest.raises(OptsegError, match=facts("not a number", "3.5")):
        read_number(text, "x")


@pytest.mark.parametrize("step, option", NUMERIC)
def test_every_numeric_option_asks_what_1_200_means(step, option):
    advice = "such as 1200" if option.input_type.in_terminal is int else "could mean 1200 or 1.2"
    with pytest.raises(OptsegError, match=f"`{option.field}`.*{advice}"):
        step.spec.from_values({option.field: "1,200"})


@pytest.mark.parametrize(
    "size, advice",
    [
        ("40.0", "such as 40."),
        ("40,0", "such as 40."),
        ("1.000", "such as 1000."),
        ("4,5", "alone."),
    ],
)
def test_a_badly_typed_count_gets_a_sentence(run, size, advice):
    code, printed = run(f"lists --size {size} --match letters --out lists")
    assert code == 1 and printed.endswith(advice)
    assert printed.startswith(f'Error: --size is "{size}". Write a whole number')


def test_the_terminal_takes_decimal_commas(run, simulated, tmp_path):
    simulated.to_csv("items.csv", index=False)
    command = "lists items.csv --size 5 --contrast room=bath,garden --yoke --effort 0,05"
    assert (
        run(f"{command} --match rating:1,5,length --tolerance rating=0,5,length=2 --out a")[0] == 0
    )
    settings = find_recipe(tmp_path / "a").settings
    assert settings["effort"] == 0.05 and settings["match"] == {"rating": 1.5, "length": 1}
    assert settings["tolerance"] == {"rating": 0.5, "length": 2}


@pytest.mark.parametrize("parse", [parse_limit, parse_contrast])
@pytest.mark.parametrize(
    "levels, values",
    [
        ("3,5..4,5", RATINGS),
        ("low:..3,5,high:6..", RATINGS),
        ("low:..2,high:4,5..", RATINGS),
        ("1,200..", COUNTS),
        ("low:..1,000,high:4000..", COUNTS),
    ],
)
def test_a_comma_that_may_lie_within_a_range_end_is_asked_about(parse, levels, values):
    with pytest.raises(OptsegError, match=facts("one number", "two", "comma")):
        parse(f"x={levels}", "x", values)


@pytest.mark.parametrize(
    "levels, values, ends",
    [
        ("1..2,5..6", RATINGS, [(1, 2), (5, 6)]),
        ("1, 5..6", RATINGS, [(1, 1), (5, 6)]),
        ("1:1..2,2:5..6", RATINGS, [(1, 2), (5, 6)]),
        ("3,5..6", COUNTS, [(3, 3), (5, 6)]),
        ("0,100..200", COUNTS, [(0, 0), (100, 200)]),
    ],
)
def test_a_comma_between_levels(levels, values, ends):
    factor = parse_contrast(f"x={levels}", "x", values)
    assert [(level.low, level.high) for level in factor.levels] == ends
