"""`optseg study set`: change a study's commonest settings without opening study.toml.

A parameter named `document` is study.toml as tomlkit parses it, which keeps the comments.
"""

import re
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import command, option
from optseg.experiment.default_texts import default_texts_by_skip_label
from optseg.experiment.design import read_or_make_design, refuse_changed_design
from optseg.experiment.editable_texts import set_texts
from optseg.experiment.participants import upkeep
from optseg.experiment.settings import ENDINGS
from optseg.experiment.spec import SetSpec
from optseg.experiment.storage import locks
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.study import Study, load_study, parse_study
from optseg.files.disk import write_durably
from optseg.files.manifest import amend_manifest
from optseg.files.settings import read_toml_text, toml_path
from optseg.files.tables.formats.text_encodings import decode_participant_text

# The options that have the same name under [online].
_ONLINE_OPTIONS = [
    *(f"{ending}_{part}" for ending in ENDINGS for part in ("code", "link")),
    "away_minutes",
]
# How recruiting platforms mark the place of an id in a link: =XXXX, {{%ID%}}, %SURVEY_CODE%, ${x}.
_FOREIGN_PLACEHOLDER = r"(?<==)X{3,}(?=&|$)|\{\{%\w+%}}|%SURVEY_CODE%|\$?\{(?!id})[^{}]*}"


def change_study(spec: SetSpec) -> Path:
    """Write the given settings into study.toml, update the design, and return the study's folder.

    Refuse a running study, and a change that would alter what collected answers mean.
    """
    path = toml_path(spec.folder, "study.toml")
    folder = path.parent
    with locks.study_lock(folder):
        locks.refuse_while_running(folder)
        study, text = study_after_change(spec)
        raters = upkeep.tidy_study(folder).raters
        if raters and study.fingerprint not in {rater.design for rater in raters}:
            _refuse_new_fingerprint(spec, study)
        refuse_changed_design(study, raters)
        read_or_make_design(study, raters)  # This is written first, because it can be cancelled.
        old_questions = _entry_questions(load_study(path))
        removed = [old for old in old_questions if old not in _entry_questions(study)]
        write_durably(path, text.encode())
        amend_manifest(folder, [path])
    if removed:
        warnings.warn(
            f"Participants are no longer asked: {listing(map(quoted, removed), len(removed))}. "
            f"{option('consent_item')} and {option('eligibility')} each replace the earlier ones, "
            "so give all that you want in one command.",
            stacklevel=4,
        )
    return folder


def _entry_questions(study: Study) -> list[str]:
    """Return the texts of the consent items and of the questions about eligibility."""
    settings = study.settings
    return [*settings.texts.consent_items, *(rule.text for rule in settings.eligibility)]


def _refuse_new_fingerprint(spec: SetSpec, changed_study: Study) -> None:
    """Refuse a change to the fingerprint of a study that people have answered already."""
    if load_study(spec.folder).fingerprint != changed_study.fingerprint:
        raise OptsegError(
            "People have answered already, and this would change what their answers mean, so "
            "nothing was changed. The items, the questions, the scale and its labels, and the "
            "task's settings must now stay. If you were only trying the study, delete your own "
            f"answers with `{command('withdraw_participant')}` first."
        )


def study_after_change(spec: SetSpec) -> tuple[Study, str]:
    """Return the study as it would be after the change, and the new text of its study.toml.

    Nothing is written. A change that would make the study faulty is refused.
    """
    path = toml_path(spec.folder, "study.toml")
    before = load_study(path)
    document: Any = tomlkit.parse(read_toml_text(path))
    if before.task.kind != "rating" and (spec.trials or spec.attributes or spec.dont_know):
        rating_options = listing(map(option, ("trials", "attributes", "dont_know")))
        raise OptsegError(f"{rating_options} are for rating studies only.")
    top_level_values = {
        "participants": spec.participants,
        "trials_per_attribute": spec.trials,
        "break_every": spec.break_every,
        **spec.task_settings(type(before.task)),
    }
    for name, value in top_level_values.items():
        if value is not None:
            document[name] = value
    _set_ethics(document, spec)
    if spec.font is not None:
        document.setdefault("window", tomlkit.table())["font"] = spec.font
    _set_online(document, spec)
    if spec.attributes:
        _set_attributes(document, spec.attributes)
    set_texts(document, before, spec.text)
    _set_machines(document, spec, before)

    text = tomlkit.dumps(document)
    study = parse_study(path, text)
    if getattr(study.task, "procedure", None) != getattr(before.task, "procedure", None):
        raise OptsegError(
            "The column with the right answers, and whether there is a prime and it is masked, "
            "cannot be changed in an existing study. That would be another procedure, with other "
            f"texts, fonts or practice answers. Make a new study with `{command('new_study')}`."
        )
    return study, text


def current_options(study: Study) -> dict[str, Any]:
    """Return the present value of each option of `set_study` that suits this study, by its name.

    The texts, the consent form and the debriefing are left out.
    """
    settings = study.settings
    values = {name: value for name, value in study.task if name in SetSpec.model_fields}
    values |= {
        "participants": settings.participants,
        "break_every": settings.break_every,
        "font": settings.window.font,
        "machines": list(settings.machines),
        "consent_item": settings.texts.consent_items,
        "eligibility": [rule.text for rule in settings.eligibility],
        "link_id": settings.online.id,
    }
    values |= {name: getattr(settings.online, name) for name in _ONLINE_OPTIONS}
    if study.task.kind == "rating":
        values["attributes"] = [attribute.name for attribute in settings.attributes]
        values["trials"] = settings.trials_per_attribute
        if study.task.set_size == 1:
            values["dont_know"] = bool(settings.texts.unknown)
    return values


def _set_online(document: Any, spec: SetSpec) -> None:
    """Write the given codes, links and other options under [online]. An empty value removes one."""
    values = {name: getattr(spec, name) for name in _ONLINE_OPTIONS}
    values["id"] = spec.link_id
    for name, value in values.items():
        if value is None:
            continue
        if name.endswith("_link"):
            _refuse_unusable_link(name, value)
        online = document.setdefault("online", tomlkit.table())
        if value:
            online[name] = value
        else:
            online.pop(name, None)


def _refuse_unusable_link(option_field: str, link: str) -> None:
    """Refuse a link that is no web address, or that still has a platform's own placeholder.

    With such a placeholder, nobody would be credited. An empty link passes.
    """
    if link and not re.fullmatch(r"https?://\S+", link):
        raise OptsegError(
            f"{option(option_field)} must start with https:// or http://, and have no spaces."
        )
    if placeholder := re.search(_FOREIGN_PLACEHOLDER, link):
        raise OptsegError(
            f'{option(option_field)} has "{placeholder[0]}", which optseg would not fill in. '
            "Write {id} where the person's id belongs."
        )


def _set_ethics(document: Any, spec: SetSpec) -> None:
    """Write the given consent form and items, debriefing, eligibility and "don't know" button."""
    texts = document["texts"]
    given_options = spec.model_fields_set  # One that is given as empty removes that part.
    for name, path in {"consent": spec.consent, "debriefing": spec.debriefing}.items():
        if path is not None:
            texts[name] = tomlkit.string(f"\n{_read_form(path)}\n", multiline=True)
    if "consent_item" in given_options:
        texts["consent_items"] = spec.consent_item
    defaults = default_texts_by_skip_label(texts["skip"])
    if spec.dont_know:
        texts.setdefault("unknown", defaults["dont_know"])
    elif "dont_know" in given_options:
        texts.pop("unknown", None)
    if spec.eligibility:
        texts.setdefault("ineligible", defaults["ineligible"])
        answers = {"options": defaults["yes_no"], "accepted": defaults["yes_no"][:1]}
        document["eligibility"] = [{"text": text, **answers} for text in spec.eligibility]
    elif "eligibility" in given_options:
        document.pop("eligibility", None)


def _read_form(path: Path) -> str:
    """Return the text of a consent form or a debriefing. Refuse any but a filled text file."""
    if not path.is_file() or path.suffix.lower() not in (".txt", ".md", ""):
        raise OptsegError(
            f"A consent form or a debriefing must be a .txt file that exists, and {path} is not."
        )
    text = decode_participant_text(path.name, path.read_bytes()).strip()
    if not text:
        raise OptsegError(f"{path} is empty.")
    return "\n".join(text.splitlines())


def _set_attributes(document: Any, names: list[str]) -> None:
    """Replace the attributes that are rated with those of these names.

    An attribute that the study has already keeps its label, its question and its reversal.
    """
    tables = document["attributes"]
    old_attributes = {table["name"].casefold(): table.unwrap() for table in tables}
    for name in names:
        table = tomlkit.item(old_attributes.get(name.casefold(), {"name": name, "label": name}))
        tables.append(table.add(tomlkit.nl()))
    for _ in old_attributes:
        del tables[0]


def _set_machines(document: Any, spec: SetSpec, before: Study) -> None:
    """Write each machine's participant numbers, if the machines or the participants have changed.

    Once machines have their numbers and there are data, the user must state the new numbers.
    """
    are_machines_given = "machines" in spec.model_fields_set
    machines = spec.machines
    if spec.participants and not are_machines_given:
        machines = list(before.machines)
    if any("=" in machine for machine in machines):
        _write_machines(document, _parse_machine_spans(machines))
    elif machines or are_machines_given:
        if before.machines and read_raters(before.folder / "data"):
            spans = ",".join(f"{name}={span}" for name, span in before.settings.machines.items())
            raise OptsegError(
                "The machines have their numbers, and there are data. So that no participant is "
                "run twice, say which numbers each gets. They now have "
                f"{option('machines', spans)}."
            )
        _write_machines(document, _equal_spans(machines, document["participants"]))


def _parse_machine_spans(assignments: list[str]) -> dict[str, str]:
    """Turn ["lab=1..50"] into {"lab": "1..50"}. Refuse a repeated name, or an empty side.

    Loading the study checks the numbers themselves.
    """
    spans = {}
    for assignment in assignments:
        name, _, span = assignment.partition("=")
        spans[name.strip()] = span.strip()
    has_repeated_name = len(set(map(str.casefold, spans))) < len(assignments)
    if has_repeated_name or "" in [*spans, *spans.values()]:
        raise OptsegError(
            "Each machine needs its own name. Give numbers to all of them or to none, as in "
            f"{option('machines', 'lab=1..50,online=51..80')}."
        )
    return spans


def _equal_spans(machines: list[str], n_participants: int) -> dict[str, str]:
    """Divide the participant numbers evenly among machines: {"a": "1..50", "b": "51..100"}."""
    if not machines:
        return {}
    has_repeated_name = len(set(map(str.casefold, machines))) < len(machines)
    if has_repeated_name or len(machines) > n_participants:
        raise OptsegError(
            "Each machine needs its own name, and one or more of the "
            f"{n_participants} participants."
        )
    ends = [count * n_participants // len(machines) for count in range(len(machines) + 1)]
    spans = [f"{start + 1}..{stop}" for start, stop in pairwise(ends)]
    return dict(zip(machines, spans, strict=True))


def _write_machines(document: Any, spans: dict[str, str]) -> None:
    """Replace the table [machines] with these names and their numbers, such as "1..50"."""
    table = document.setdefault("machines", tomlkit.table())
    for name in list(table):
        del table[name]
    table.update(spans)
