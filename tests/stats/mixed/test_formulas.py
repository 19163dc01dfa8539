import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import facts, mentions

from optseg import OptsegError, fit_mixed
from optseg.stats.mixed.formula import parse_formula

rng = np.random.default_rng(0)
TRIALS = pd.DataFrame(
    {"p": np.arange(240) % 12, "i": np.arange(240) // 12, "x": rng.normal(size=240)}
)
TRIALS["f"], TRIALS["g"] = rng.choice(["low", "high"], 240), rng.choice(["a", "b", "c"], 240)
TRIALS["y"] = 5 + rng.normal(size=12)[TRIALS["p"]] / 2 + rng.normal(size=240) / 2
TRIALS["ok"] = TRIALS["y"] > 5


@pytest.mark.parametrize(
    ("fixed", "terms"),
    [
        ("", "(Intercept)"),
        ("+ x * f", "(Intercept) x f[low] x:f[low]"),
        ("+ g - 1", "g[a] g[b] g[c]"),
        ("+ 0 + x + f + g", "x f[high] f[low] g[b] g[c]"),
        ("+ f / x", "(Intercept) f[low] f[high]:x f[low]:x"),
        ("+ (x + f + g)^2 - f:g - x:g", "(Intercept) x f[low] g[b] g[c] x:f[low]"),
        ("+ f:x + x + I(x^2)", "(Intercept) x I(x^2) f[low]:x"),
    ],
)
def test_terms_are_named_and_ordered_as_in_r(fixed, terms):
    assert fit_mixed(TRIALS, f"y ~ (1|p) {fixed}").effects["term"].tolist() == terms.split()


def test_random_terms():
    def random(text):
        return [(own.terms, own.group) for own in parse_formula(f"y ~ x + {text}").random]

    assert random("(x | p)") == [([(), ("x",)], ("p",))]
    assert random("(x || p)") == random("(1 | p) + (0 + x | p)") == random("(1|p) + (x - 1|p)")
    assert random("(1 | p/i)") == random("(1 | p) + (1 | p:i)")


def test_any_name_will_do(tmp_path):
    names = {"y": "rt [ms]", "x": "आवृत्ति", "p": "class", "f": "key.resp", "i": "v0"}
    formula = "log(`rt [ms]`) ~ आवृत्ति + key.resp + (1 | class) + (1 | v0)"
    expected = fit_mixed(TRIALS, "log(y) ~ x + f + (1 | p) + (1 | i)").log_likelihood
    TRIALS.rename(columns=names).to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    fit = fit_mixed(tmp_path / "a.csv", formula)
    assert fit.log_likelihood == pytest.approx(expected) and fit.effects["term"][1] == "आवृत्ति"


def test_missing_values_are_left_out_aloud():
    holed = TRIALS.assign(
        x=TRIALS["x"].mask(TRIALS.index < 7), f=TRIALS["f"].mask(TRIALS.index == 9)
    )
    fit = fit_mixed(holed, "y ~ x + f + (1 | p)")
    assert len(fit.notes) == 1 and mentions(fit.notes, "8 rows", "missing")
    assert fit.effects.equals(fit_mixed(holed.dropna(), "y ~ x + f + (1 | p)").effects)


def test_ordered_answers_in_words():
    points = np.digitize(TRIALS["y"], [4.7, 5.3])
    expected = fit_mixed(TRIALS.assign(y=points), "y ~ x + (1 | p)", "ordinal").log_likelihood
    for labels in (["low", "medium", "high"], pd.Categorical(list("zam"), list("zam"))):
        answers = pd.Series(labels)[points].reset_index(drop=True)
        fit = fit_mixed(TRIALS.assign(y=answers), "y ~ x + (1 | p)", "ordinal")
        assert fit.log_likelihood == pytest.approx(expected)
        assert fit.effects["term"][0] == f"{labels[0]}|{labels[1]}"


def test_a_slope_that_the_design_does_not_allow():
    fit = fit_mixed(TRIALS.assign(old=TRIALS["p"] % 2), "y ~ old + (1 + old | p)")
    assert mentions(fit.warnings[-1], '"old"', '"p"', "slope")


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("y ~ xx + (1|p)", "gaussian", 'no column "xx". Did you mean "x"'),
        ("y ~ same + (1|p)", "gaussian", facts('"same"', "one level", '"a"')),
        ("y ~ x + (1|same)", "gaussian", facts('"same"', "one level")),
        (
            "y ~ x + twice + (1|p)",
            "gaussian",
            'cannot estimate "twice", because it follows from "x"',
        ),
        ("y ~ f * half + (1|p)", "gaussian", facts("no row", "f[low]:half[yes]")),
        ("y ~ I(0 * x + 1) + (1|p)", "gaussian", facts("same value")),
        ("y ~ (1 | p:i)", "gaussian", facts('"p:i"', "noise")),
        ("x ~ twice + (1|p)", "gaussian", "has no noise"),
        ("log(x) ~ (1|p)", "gaussian", facts('"log(x)"', "infinite")),
        ("f ~ x + (1|p)", "gaussian", "use the family binomial"),
        ("g ~ x + (1|p)", "binomial", "needs two values"),
        ("g ~ x + (1|p)", "ordinal", facts('"g"', "order")),
        ("y ~ x + (1|p)", "ordinal", facts('"y"', "gaussian")),
        ("ok ~ x + y + (1|p)", "binomial", facts("perfect separation", 'of "y",', '"ok"')),
        ("ok ~ x + sure + (1|p)", "binomial", facts("perfect separation", 'of "sure",')),
        ("ok ~ sure + (1|p)", "ordinal", "perfect separation"),
        ("y ~ x + (1|p)", "poisson", "no family"),
        ("y ~ x", "gaussian", "no random effects"),
        ("y ~ x + 1 | p", "gaussian", facts("random effect", "brackets")),
        ("y ~ x * (1 | p)", "gaussian", facts("random effect", "brackets")),
        ("y ~ (1 | p) * x", "gaussian", facts("random effect", "brackets")),
        ("y ~ x + (1 | p", "gaussian", facts("brackets", "match")),
        ("y = x + (1 | p)", "gaussian", 'cannot hold "="'),
        ("y ~ x f + (1 | p)", "gaussian", facts("terms", "backticks")),
        ("y ~ (x + f + g)^99 + (1 | p)", "gaussian", "too many interactions"),
        ("y ~ eval(x) + (1 | p)", "gaussian", r'cannot use "eval\(\)"'),
        ("y ~ I(x.sum()) + (1 | p)", "gaussian", r'cannot use "x.sum\(\)"'),
        ("y ~ I(__import__('os')) + (1 | p)", "gaussian", "cannot hold"),
        ("y ~ {x} + (1 | p)", "gaussian", "cannot hold"),
        ("y ~ I(9^9^9^9 + x) + (1 | p)", "gaussian", "infinite"),
    ],
)
def test_errors_name_their_cause(formula, family, message):
    half = np.where((TRIALS["f"] == "high") & (TRIALS["x"] > 0), "yes", "no")
    sure = TRIALS["ok"] & (TRIALS["i"] < 4)
    with pytest.raises(OptsegError, match=message):
        fit_mixed(
            TRIALS.assign(same="a", twice=2 * TRIALS["x"], half=half, sure=sure), formula, family
        )


_PIECES = "x f g p 0 1 2 + - * : / ^ ( ) | || , log( I( poly( factor( (1|p) `x` %in% == .".split()


@pytest.mark.slow
@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(_PIECES), max_size=7))
def test_any_formula_is_fitted_or_refused(pieces):
    try:
        fit = fit_mixed(TRIALS, f"y ~ (1 | i) + {' '.join(pieces)}")
    except OptsegError as error:
        assert len(str(error)) > 20
    else:
        assert np.isfinite(fit.log_likelihood)
