"""Every field of every form gives a step what the terminal and Python give it.

The fields come from the specs. Each is filled in Chromium, and the request that the app sends is
compared with the same answers typed as a command, and with the code under "Make it again".
A new field gets a sample from its type. If its spec refuses that, give it one in SAMPLES.
"""

import json
import shlex
import time
from contextlib import suppress
from itertools import chain, combinations
from pathlib import Path

import pandas as pd
import pytest

import optseg
from optseg import OptsegError
from optseg.app import project
from optseg.app.jobs import StepRequest
from optseg.app.labels import STEP_FORMS, label_of, step_form
from optseg.app.show_code import code_to_repeat
from optseg.cli import typer_application
from optseg.cli.flags import flag
from optseg.core.arguments import as_list, join_commas, split_commas
from optseg.core.step import steps
from optseg.files.recipe import write_recipe
from optseg.files.tables import Reader, read_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the notes on new studies

# What a user types, by field or by step and field. Several answers are a list.
SAMPLES = {
    "match": ["first", "second"],
    "where": ["first=3,5.."],
    "contrast": ["second=low:..6,high:20.."],
    "make_primes.match": ["letters", "old20"],
    "check_lists.match": ["first:1,5", "second"],
    "sizes": ["3", "4"],
    "n_lists": "4",
    "tolerance": ["first=0,5", "letters=0"],
    "slopes": ["first=-0,5"],
    "language": "nl",
    "columns": ["item=first", "participant=second"],
    "make_primes.columns": ["cue=first"],
    "pilot_columns": ["response=key.rt"],
    "simulate_power.effect": "20,5",
    "expected_reliability.folder": "rated",
    "min_rt": "150,5",
    "max_rt": "2500",
    "shares": "reaction-times",
    "runs": "300",
    "keys": ["d", "k"],
    "encoding": "cp1252",
    "apart": ["sound:0,2"],
    "scale": "0,5..7,5",
}
# These have buttons of their own or no place in the app. test_versions.py presses the buttons.
WITHOUT_FORM = {"replace_items", "replace_nonwords", "replace_primes", "study_status"}
WITHOUT_FORM |= {"train_vectors", "open_app"}
# The page fills these in, or asks a question for them.
NOT_FIELDS = {"folder", "out", "overwrite", "yes"}
# In a study's settings, the texts take the place of these.
NOT_SETTINGS = {"consent", "debriefing", "text"}
# A recipe keeps a copy of the table as it was read, and so need not keep these.
HOW_TO_READ = {"sheet", "encoding"}
STUDIES = {"likert": "rated", "lexical-decision": "primed", "recognition": "remembered"}
ON_STUDY_PAGE = [
    name
    for name, step in steps().items()
    if step.command.startswith("study ") and name not in {*WITHOUT_FORM, "new_study", "set_study"}
]
ON_FORM_PAGE = [name for name, offer in STEP_FORMS.items() if offer.stage and name != "make_lists"]


def sample_for(step, option):
    """Return a text or a list of texts, or True for a box to tick."""
    takes, field = option.input_type, option.field
    if takes.in_terminal is bool:
        return True
    if option.choices:
        return next(choice for choice in reversed(option.choices) if choice != option.default)
    if found := SAMPLES.get(f"{step}.{field}") or SAMPLES.get(field):
        return found
    if takes.file_in_recipe:
        names = [f"{field}.csv", f"{field} 2.csv"]
    elif takes.in_terminal is int:
        names = ["30" if field.endswith("_ms") else "6"]
    elif takes.in_terminal is float:
        names = ["0,25"]
    else:
        names = option.info.examples or ["first", "second"]
    return list(names[:2]) if takes.multiple else names[0]


@pytest.fixture(scope="module")
def program():
    return [Path(__file__).with_name("recording_app.py")]


@pytest.fixture(scope="module")
def folder(app):
    """The project, with a table for each field that takes files."""
    folder = app[1]
    options = [option for step in steps().values() for option in step.options]
    for field in {option.field for option in options if option.input_type.file_in_recipe}:
        for name in (field, f"{field} 2"):
            words = [f"{name.replace(' ', '')}{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
            table = pd.DataFrame({"word": words, "first": [n / 4 for n in range(24)]})
            table.assign(second=range(24)).to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def studies(folder):
    words = ["table", "chair", "river", "stone", "florp", "blick", "snarp", "plome"]
    items = pd.DataFrame({"item": words, "lexicality": ["word"] * 4 + ["nonword"] * 4})
    primed = items.assign(prime="cloud bread horse glass money night paper light".split())
    for task, name in STUDIES.items():
        optseg.new_study(folder / name, items=primed if name == "primed" else items, task=task)


@pytest.fixture
def faces(user, folder, monkeypatch):
    monkeypatch.chdir(folder)
    project.open_project(folder)
    user.page.set_default_timeout(30_000)
    return Faces(user, monkeypatch)


class SpecReadError(Exception):
    """Raised in place of running a step, with the spec that it would have got."""


class Faces:
    def __init__(self, user, monkeypatch):
        self.user, self.monkeypatch = user, monkeypatch
        self.log = user.folder.with_name("requests.jsonl")
        self.command = None

    def fill(self, scope, step, options):
        """Give each option its sample in the form, and return the samples."""
        for more in scope.get_by_text("More options").locator("visible=true").all():
            if more.locator("xpath=ancestor::*[@aria-expanded='false']").count():
                more.click()
        samples = {option.field: sample_for(step, option) for option in options}
        for option in options:
            self._fill_field(scope, option, samples[option.field])
        return samples

    def _fill_field(self, scope, option, sample):
        box = box_for(scope, option).last
        if option.field == "columns" and not box.count():  # a list for each role
            for role, column in (part.split("=") for part in sample):
                self.user.choose(role, column)
        elif sample is True:
            box.click()
        elif box.get_attribute("role") != "combobox":
            box.fill(
                ("\n" if option.input_type.multiple == "repeats" else ",").join(as_list(sample))
            )
        elif option.choices:
            box.click()
            self.user.page.get_by_role("option").nth(option.choices.index(sample)).click()
            self.user.page.locator(".q-menu").wait_for(state="detached")
        elif option.input_type.in_terminal is Path or option.info.examples:
            for name in as_list(sample):
                self.user.choose(label_of(option.field), name)
        else:  # typed, and left without Enter
            box.fill(",".join(as_list(sample)))
            box.evaluate("() => new Promise((done) => setTimeout(done, 50))")  # its list opens
            box.press("Tab")
            self.user.page.locator(".q-menu").wait_for(state="detached")

    def request_from(self, button):
        """Press the button, agree to any question, and return what the app asked to be run."""
        self.log.write_text("")
        button.click()
        agree, end = self.user.page.locator(".q-dialog .bg-negative"), time.monotonic() + 30
        while not (text := self.log.read_text("utf-8")).endswith("\n"):
            assert time.monotonic() < end, self.user.page.get_by_role("alert").all_inner_texts()
            if agree.is_visible():
                agree.click()
                agree.wait_for(state="detached")
            self.user.page.wait_for_timeout(50)
        return StepRequest(**json.loads(text))

    def spec_from(self, step, call):
        """Return the spec that `call` would run the step with."""
        kind = steps()[step].spec
        of = kind.from_values

        def stop(values):
            raise SpecReadError(of(values))

        with self.monkeypatch.context() as patch, pytest.raises(SpecReadError) as read:
            patch.setattr(kind, "from_values", stop)
            call()
        return read.value.args[0]

    def spec_from_terminal(self, step, words):
        from typer.main import get_command

        self.command = self.command or get_command(typer_application())
        return self.spec_from(step, lambda: self.command(words, standalone_mode=False))

    def check(self, request, samples):
        """Compare each field by itself, since some may not be given together."""
        step = steps()[request.step]
        options = {option.field: option for option in step.options}
        assert samples.keys() <= request.values.keys(), "The form dropped a field."
        assert request.values.keys() <= samples.keys() | NOT_FIELDS, "The form added a field."
        answers = request.values | samples
        needed = [name for name in answers if options[name].info.is_required()]
        for field in samples:
            spec, fields = with_fewest_others(request, [*needed, field])
            assert getattr(spec, "sizes" if field == "size" else field) != options[field].default
            words = command_for(step, {name: answers[name] for name in fields})
            assert comparable(self.spec_from_terminal(step.name, words)) == comparable(spec), words
            if step.has_recipe and options[field].is_recorded:
                self._check_shown_code(step, spec, field)

    def _check_shown_code(self, step, spec, field):
        name = project.free_name(f".shown/{step.name}-{field}")
        (path := Path(name)).mkdir(parents=True)
        write_recipe(Reader(spec), path, path)
        command, python = code_to_repeat(name)
        wanted = comparable(spec, recorded_only=True)
        in_terminal = self.spec_from_terminal(step.name, shlex.split(command)[1:])
        assert comparable(in_terminal, recorded_only=True) == wanted, command
        in_python = self.spec_from(step.name, lambda: exec(python, {}))
        assert comparable(in_python, recorded_only=True) == wanted, python


def box_for(scope, option):
    if option.input_type.in_terminal is bool:
        return scope.get_by_role("checkbox", name=label_of(option.field), exact=True)
    return scope.get_by_label(label_of(option.field), exact=True)


def with_fewest_others(request, fields):
    """Return the app's spec for these fields, and as few others as it needs to be accepted."""
    fields = [*fields, "seed"] if "seed" in request.values else fields
    others, refusals = [name for name in request.values if name not in fields], []
    for more in chain.from_iterable(combinations(others, count) for count in range(4)):
        values = {name: request.values[name] for name in [*fields, *more]}
        try:
            return StepRequest(request.step, values).spec(), list(values)
        except OptsegError as error:
            refusals.append(str(error))
    pytest.fail(f"{request.step} refuses {fields}: {refusals[0]} Does it need a sample?")


def command_for(step, answers):
    words = step.command.split() + (["--out", "unused"] if step.is_saved else [])
    for option in (option for option in step.options if option.field in answers):
        if (answer := answers[option.field]) is True:
            words.append(flag(option))
            continue
        texts = (
            as_list(answer)
            if option.input_type.multiple == "repeats"
            else [",".join(as_list(answer))]
        )
        words += texts if option.is_argument else [f"{flag(option)}={text}" for text in texts]
    return words


def comparable(spec, recorded_only=False):
    """Return the spec's values, with what would be read for each file: a recipe names copies."""

    def content(source):
        with suppress(OptsegError):
            return read_table(source).texts().to_csv()
        return Path(source).resolve()

    values = {}
    for option in spec.options():
        value = getattr(spec, option.field)
        if recorded_only and (not option.is_recorded or option.field in HOW_TO_READ):
            continue
        if option.input_type.file_in_recipe and value:
            value = list(map(content, value)) if option.input_type.multiple else content(value)
        elif option.field == "by":  # which the step splits, once it knows the columns
            value = split_commas(value[0] if len(value) == 1 else join_commas(value))
        values[option.field] = value
    return values


def fields_of(step, without=NOT_FIELDS):
    return [option for option in steps()[step].options if option.field not in without]


def test_every_step_has_a_form_that_is_tested():
    tested = {*ON_FORM_PAGE, *ON_STUDY_PAGE, "make_lists", "set_study"}
    assert steps().keys() - tested == WITHOUT_FORM


@pytest.mark.parametrize("step", ON_FORM_PAGE)
def test_a_form(faces, studies, step):
    page = faces.user.open(f"new?step={step}").page
    is_argument = step == "expected_reliability"  # its folder is a study that the user chooses
    samples = faces.fill(page, step, fields_of(step, () if is_argument else NOT_FIELDS))
    button = page.get_by_role("button", name="Make the study" if step == "new_study" else "Run")
    faces.check(faces.request_from(button), samples)


def test_the_list_builder(faces):
    user, by_hand = faces.user, {"where", "contrast", "match"}
    user.open("lists?source=items.csv").sees("Coverage: ")
    for feature, button in {"first": "Filter", "second": "Make conditions"}.items():
        user.press(feature)
        user.page.get_by_label(f"The distribution of {feature}").wait_for()
        user.press(button)
        user.page.get_by_label(f"The ranges of {feature}").wait_for()
    user.type("first from", "3,5")
    user.type("second low to", "6")
    user.type("second high from", "20")
    user.field("Match letters").click()
    user.sees("Matched on letters.")
    samples = {"items": "items.csv", "match": ["letters"], "where": ["first=3.5.."]}
    samples |= {"contrast": SAMPLES["contrast"]}
    options = fields_of("make_lists", NOT_FIELDS | by_hand | {"items"})
    samples |= faces.fill(user.page, "make_lists", options)
    faces.check(faces.request_from(user.page.get_by_role("button", name="Make the lists")), samples)


@pytest.mark.parametrize("step", ON_STUDY_PAGE)
def test_a_form_on_the_study_page(faces, studies, step):
    page = faces.user.open("study?folder=primed").page
    heading = page.get_by_role("heading", name=step_form(step).title, exact=True)
    for tab in ("Run", "Progress"):
        faces.user.press(tab, "tab")
        page.locator(f".q-tab--active:has-text('{tab}')").wait_for()
        if heading.count():
            break
    panel = page.locator(".panel", has=heading)
    panel.wait_for()
    samples = faces.fill(panel, step, fields_of(step))
    request = faces.request_from(panel.locator("button.bg-primary").first)
    assert (request.step, Path(request.values["folder"]).name) == (step, "primed")
    faces.check(request, samples)


def test_the_settings_of_each_kind_of_study(faces, studies):
    left = fields_of("set_study", NOT_FIELDS | NOT_SETTINGS)
    for name in STUDIES.values():
        page = faces.user.open(f"study?folder={name}").page
        faces.user.press("Settings and texts", "tab")
        faces.user.sees("All is saved")
        panel = page.locator(".panel", has=page.get_by_role("heading", name="Settings", exact=True))
        panel.get_by_text("More options").click()
        panel.get_by_label("Font", exact=True).wait_for()
        shown = [o for o in left if box_for(panel, o).count()]
        samples = faces.fill(panel, "set_study", shown)
        request = faces.request_from(page.get_by_role("button", name="Save the changes"))
        faces.check(request, samples)
        left = [option for option in left if option not in shown]
    assert not [option.field for option in left]
