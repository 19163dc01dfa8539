"""Where each step and each other public name is defined.

Places are written as "module:name", and are imported only when they are used. That keeps
`import optseg` and the help quick, and lets every other file import whatever it needs at its
top. Editors read `optseg/__init__.pyi`, which `tools/describe.py` writes from these tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class StepEntry:
    """The names of a step's parts, which can be read without importing any of them."""

    command: str  # in the terminal, such as "study new"
    spec: str  # the class that declares its options; its docstring is the step's help
    function: str  # takes a checked spec, and does the work
    returns: str  # the name of the type that the function returns
    n_positional: int = 1  # how many of the first options need no keyword in Python


STEPS = {
    "make_lists": StepEntry(
        command="lists",
        spec="optseg.stimuli.lists.spec:ListsSpec",
        function="optseg.stimuli.lists.make:make_lists",
        returns="Lists",
    ),
    "replace_items": StepEntry(
        command="lists",
        spec="optseg.stimuli.lists.spec:ReplaceSpec",
        function="optseg.stimuli.lists.replace:replace_items",
        returns="Lists",
        n_positional=2,
    ),
    "check_lists": StepEntry(
        command="check",
        spec="optseg.stimuli.lists.spec:CheckSpec",
        function="optseg.stimuli.lists.check:check_lists",
        returns="Lists",
    ),
    "annotate": StepEntry(
        command="annotate",
        spec="optseg.features.spec:AnnotateSpec",
        function="optseg.features.annotate:add_features",
        returns="DataFrame",
        n_positional=2,
    ),
    "make_nonwords": StepEntry(
        command="nonwords",
        spec="optseg.stimuli.nonwords.spec:NonwordsSpec",
        function="optseg.stimuli.nonwords.make:make_nonwords",
        returns="Nonwords",
    ),
    "replace_nonwords": StepEntry(
        command="nonwords",
        spec="optseg.stimuli.nonwords.spec:ReplaceNonwordsSpec",
        function="optseg.stimuli.nonwords.replace:replace_nonwords",
        returns="Nonwords",
        n_positional=2,
    ),
    "make_primes": StepEntry(
        command="primes",
        spec="optseg.stimuli.primes.spec:PrimesSpec",
        function="optseg.stimuli.primes.make:make_primes",
        returns="Primes",
    ),
    "replace_primes": StepEntry(
        command="primes",
        spec="optseg.stimuli.primes.spec:ReplacePrimesSpec",
        function="optseg.stimuli.primes.replace:replace_primes",
        returns="Primes",
        n_positional=2,
    ),
    "screen_puns": StepEntry(
        command="puns",
        spec="optseg.stimuli.puns.spec:PunsSpec",
        function="optseg.stimuli.puns.screen:screen_puns",
        returns="Puns",
    ),
    "find_cognates": StepEntry(
        command="cognates",
        spec="optseg.stimuli.cognates.spec:CognatesSpec",
        function="optseg.stimuli.cognates.find:find_cognates",
        returns="Cognates",
        n_positional=2,
    ),
    "compare_sounds": StepEntry(
        command="sounds compare",
        spec="optseg.stimuli.sounds.spec:CompareSpec",
        function="optseg.stimuli.sounds.compare:compare_sounds",
        returns="SoundComparison",
        n_positional=2,
    ),
    "sound_changes": StepEntry(
        command="sounds changes",
        spec="optseg.stimuli.sounds.spec:ChangesSpec",
        function="optseg.stimuli.sounds.compare:sound_changes",
        returns="DataFrame",
    ),
    "train_sounds": StepEntry(
        command="sounds train",
        spec="optseg.stimuli.sounds.spec:TrainSpec",
        function="optseg.stimuli.sounds.train:train_sounds",
        returns="SoundModel",
    ),
    "simulate_power": StepEntry(
        command="power",
        spec="optseg.analysis.power.spec:PowerSpec",
        function="optseg.analysis.power.plan:plan_sample_size",
        returns="Power",
    ),
    "expected_reliability": StepEntry(
        command="power",
        spec="optseg.analysis.power.spec:ReliabilitySpec",
        function="optseg.analysis.power.reliability:simulate_reliability",
        returns="ExpectedReliability",
        n_positional=2,
    ),
    "new_study": StepEntry(
        command="study new",
        spec="optseg.experiment.spec:NewSpec",
        function="optseg.experiment.commands.new:write_study",
        returns="Path",
    ),
    "set_study": StepEntry(
        command="study set",
        spec="optseg.experiment.spec:SetSpec",
        function="optseg.experiment.commands.change:change_study",
        returns="Path",
    ),
    "run_study": StepEntry(
        command="study run",
        spec="optseg.experiment.spec:RunSpec",
        function="optseg.experiment.commands.run:run_participant",
        returns="str",
        n_positional=2,
    ),
    "serve_study": StepEntry(
        command="study serve",
        spec="optseg.experiment.spec:ServeSpec",
        function="optseg.experiment.online.serve:serve_study",
        returns="str",
    ),
    "study_timing": StepEntry(
        command="study timing",
        spec="optseg.experiment.spec:TimingSpec",
        function="optseg.experiment.timed.timing:measure",
        returns="DataFrame",
    ),
    "study_status": StepEntry(
        command="study status",
        spec="optseg.experiment.spec:StatusSpec",
        function="optseg.experiment.commands.status:check_and_count",
        returns="Status",
    ),
    "collect_study": StepEntry(
        command="study collect",
        spec="optseg.experiment.spec:CollectSpec",
        function="optseg.experiment.commands.collect:collect_responses",
        returns="DataFrame",
        n_positional=2,
    ),
    "withdraw_participant": StepEntry(
        command="study withdraw",
        spec="optseg.experiment.participants.spec:WithdrawSpec",
        function="optseg.experiment.participants.withdraw:withdraw_participant",
        returns="str",
    ),
    "close_study": StepEntry(
        command="study close",
        spec="optseg.experiment.participants.spec:CloseSpec",
        function="optseg.experiment.participants.close:close_study",
        returns="str",
    ),
    "export_study": StepEntry(
        command="study export",
        spec="optseg.experiment.export.spec:ExportSpec",
        function="optseg.experiment.export.export:write_export",
        returns="Path",
    ),
    "simulate_study": StepEntry(
        command="study simulate",
        spec="optseg.experiment.spec:SimulateSpec",
        function="optseg.experiment.commands.simulate:simulate_responses",
        returns="Path",
        n_positional=2,
    ),
    "score": StepEntry(
        command="score",
        spec="optseg.analysis.scores.spec:ScoreSpec",
        function="optseg.analysis.scores.score:score_responses",
        returns="Scores",
    ),
    "analyse": StepEntry(
        command="analyse",
        spec="optseg.analysis.effects.spec:AnalyseSpec",
        function="optseg.analysis.effects.run:run_analysis",
        returns="Analysis",
    ),
    "associate": StepEntry(
        command="associate",
        spec="optseg.analysis.associations.spec:AssociationsSpec",
        function="optseg.analysis.associations.associate:find_associations",
        returns="Associations",
    ),
    "train_vectors": StepEntry(
        command="train-vectors",
        spec="optseg.models.spec:VectorsSpec",
        function="optseg.models.vectors.train:train",
        returns="Path",
        n_positional=2,
    ),
    "open_app": StepEntry(
        command="app",
        spec="optseg.app.spec:AppSpec",
        function="optseg.app.server:open_app",
        returns="str",
    ),
}

RESULT_CLASSES = {
    "Lists": "optseg.stimuli.lists.result:Lists",
    "Nonwords": "optseg.stimuli.nonwords.result:Nonwords",
    "Primes": "optseg.stimuli.primes.result:Primes",
    "Puns": "optseg.stimuli.puns.result:Puns",
    "Cognates": "optseg.stimuli.cognates.result:Cognates",
    "SoundModel": "optseg.stimuli.sounds.result:SoundModel",
    "Power": "optseg.analysis.power.result:Power",
    "ExpectedReliability": "optseg.analysis.power.reliability:ExpectedReliability",
    "Status": "optseg.experiment.commands.status:Status",
    "Simulated": "optseg.experiment.commands.simulate:Simulated",
    "Scores": "optseg.analysis.scores.result:Scores",
    "Analysis": "optseg.analysis.effects.result:Analysis",
    "Associations": "optseg.analysis.associations.result:Associations",
}

# The class that `load` uses for each kind of folder that optseg.json can name.
RESULT_CLASS_OF_KIND = {
    "lists": "Lists",
    "check": "Lists",
    "nonwords": "Nonwords",
    "primes": "Primes",
    "puns": "Puns",
    "cognates": "Cognates",
    "sounds": "SoundModel",
    "power": "Power",
    "reliability": "ExpectedReliability",
    "study": "Status",
    "simulated": "Simulated",
    "scores": "Scores",
    "analysis": "Analysis",
    "associations": "Associations",
}

OTHER_PUBLIC_NAMES = {
    "anticluster": "optseg.engine.anticluster:anticluster",
    "fit_mixed": "optseg.stats.mixed.fit:fit_mixed",
    "MixedFit": "optseg.stats.mixed.result:MixedFit",
    "remake_lists": "optseg.stimuli.lists.replace:remake_lists",
    "load": "optseg.files.result:load",
    "repeat": "optseg.files.result:repeat",
    "Result": "optseg.files.result:Result",
    "listening": "optseg.core.progress:listening",
    "Cancelled": "optseg.core.progress:Cancelled",
    "OptsegError": "optseg.core.errors:OptsegError",
}

# The work behind the terminal's commands. The commands are declared without it, for a quick help.
TERMINAL_FUNCTIONS = {
    "run_command": "optseg.cli.run_command:run_command",
    "repeat_recipe": "optseg.cli.repeat_recipe:repeat_recipe",
    "describe_new_study": "optseg.cli.new_study_message:describe_new_study",
    "print_features": "optseg.cli.features:print_features",
    "print_downloads": "optseg.cli.downloads:print_downloads",
    "fetch_downloads": "optseg.cli.downloads:fetch_downloads",
    "add_download": "optseg.cli.add_download:add_download",
}


def terminal_function(name: str) -> Callable[..., Any]:
    """Import one of TERMINAL_FUNCTIONS, and return it."""
    return resolve_name(TERMINAL_FUNCTIONS[name])
