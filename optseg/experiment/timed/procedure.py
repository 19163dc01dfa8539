"""A timed study's procedure, as a paragraph for a paper."""

from optseg.core.errors import counted, listing
from optseg.experiment.timed.screens import key_name
from optseg.experiment.timed.study import TimedStudy

_STAGES = {
    "fixation_ms": "a fixation cross",
    "mask_ms": "a row of # signs",
    "prime_ms": "the prime",
    "gap_ms": "a blank",
}


def _in_case(case: str) -> str:
    return f" in {case} case" * (case in ("upper", "lower"))


def procedure_of(study: TimedStudy) -> str:
    s, task, groups = study.settings, study.task, study.items.groupby("group").size()
    shown = [
        f"{what}{_in_case(getattr(task, 'prime_case', '')) * (name == 'prime_ms')} for {ms:,} ms"
        for name, what in _STAGES.items()
        if (ms := study.durations.get(name))
    ]
    lasts = f"for {task.target_ms:,} ms" if task.target_ms else "until the response"
    shown.append(f"the item{_in_case(task.case) * (not study.pictures)} {lasts}")
    keys = listing(map(key_name, study.keys_of(1)), last="or")
    sizes = listing((f"{size:,}" for size in sorted(set(groups))), last="or")
    said = [
        task.preamble,
        f"Each trial showed {listing(shown)}.",
        f"Participants pressed {keys} to say {task.decision(study.answers)}"
        + f", within {task.timeout_ms:,} ms" * bool(task.timeout_ms)
        + ".",
        "The keys' meanings were counterbalanced across participants." * task.rotate_keys,
        f"A blank of {task.interval_ms:,} ms came between trials." * bool(task.interval_ms),
        (
            f"There were {counted(s.practice_trials, 'practice trial')} with feedback, given up to "
            f"{counted(task.practice_rounds, 'time')} until {task.practice_criterion:.0%} were "
            "right."
        )
        * bool(s.practice_trials),
        f"Each participant had {sizes} experimental trials in a random order, with at most "
        f"{task.max_run} in a row of one answer or condition.",
        f"The items were counterbalanced over {len(groups)} groups of participants."
        * (len(groups) > 1),
    ]
    return " ".join(filter(None, said))
