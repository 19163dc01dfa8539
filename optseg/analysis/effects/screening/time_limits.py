"""The limits outside which a response is too fast or too slow to count.

They are the same for all conditions, and are set without knowing them, since others add false
positives (André, 2022). They are wide, since trimming costs power (Miller, 2023).
"""

import pandas as pd

from optseg.analysis.effects.screening.reasons import ANTICIPATION, TOO_SLOW, AppliedRules
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.screening import ExclusionReasons
from optseg.core.errors import counted
from optseg.core.option_names import option

DEFAULT_MIN_RT_MS = 100
DEFAULT_MAX_RT_MS = 60_000
VERY_SLOW_MS = 10_000  # A slower answer counts, but may distort a plain mean.
MAX_RATIO_TO_NINTH_DECILE = 10  # which is the time within which nine in ten answers came


def default_time_limits(rt: pd.Series) -> tuple[float, float]:
    """Return the default lower and upper limit for these response times, all in ms.

    Outside the limits, a time cannot be that of an answer to its trial. They are 100 ms and a
    minute, or wider in a very fast or a very slow task.
    """
    median, ninth_decile = rt.quantile([0.5, 0.9])
    lower = min(DEFAULT_MIN_RT_MS, round(median / 2, -1))
    upper = max(DEFAULT_MAX_RT_MS, round(MAX_RATIO_TO_NINTH_DECILE * ninth_decile, -3))
    return lower, upper


def exclude_by_time(
    spec: AnalyseSpec,
    reasons: ExclusionReasons,
    rt: pd.Series,
    rules: AppliedRules,
    notes: list[str],
) -> None:
    """Leave out trials that are faster or slower than the user's limits, or the default ones.

    The limits are recorded in `rules`. Very slow answers that still count get a note.
    """
    if rt[reasons.is_included].isna().all():
        return
    default_min, default_max = default_time_limits(rt[reasons.is_included])
    rules.min_rt_ms = default_min if spec.min_rt is None else spec.min_rt
    rules.max_rt_ms = default_max if spec.max_rt is None else spec.max_rt
    rules.is_max_rt_default = spec.max_rt is None
    is_too_fast = (rt < rules.min_rt_ms) | (rt <= 0)
    reasons.exclude(is_too_fast, f"{ANTICIPATION}, under {rules.min_rt_ms:g} ms")
    reasons.exclude(rt > rules.max_rt_ms, f"{TOO_SLOW} {rules.max_rt_ms:g} ms")
    kept = rt[reasons.is_included]
    very_slow = kept[kept > max(VERY_SLOW_MS, MAX_RATIO_TO_NINTH_DECILE * kept.quantile(0.9))]
    if len(very_slow) and spec.max_rt is None:
        notes.append(
            f"Very slow answers count too: {counted(len(very_slow), 'trial')}, of up to "
            f"{very_slow.max() / 1000:.0f} s. They weigh little in the model of log times, but "
            f"more in plain means. {option('max_rt')} sets a limit."
        )
