"""Change a study's commonest settings without opening study.toml."""

import re
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spelling import command, option
from optseg.experiment import locks
from optseg.experiment.design import check_unchanged, stored_design
from optseg.experiment.participants import upkeep
from optseg.experiment.responses import read_raters
from optseg.experiment.settings import ENDINGS
from optseg.experiment.spec import SetSpec
from optseg.experiment.study import Study, load_study, study_of
from optseg.experiment.texts import usual_texts_like
from optseg.experiment.wording import set_texts
from optseg.files.disk import write_durably
from optseg.files.manifest import amend_manifest
from optseg.files.settings import toml_path, toml_text
from optseg.files.tables.encodings import decode_form

_CODES_AND_LINKS = [f"{ending}_{part}" for ending in ENDINGS for part in ("code", "link")]


def change(spec: SetSpec) -> Path:
    path = toml_path(spec.folder, "study.toml")
    with locks.study_lock(path.parent):
        locks.refuse_while_running(path.parent)
        study, text = changed(spec)
        raters = upkeep.tidy(path.parent).raters
        if raters and study.fingerprint not in {rater.design for rater in raters}:
            _refuse_new_design(spec, study)
        check_unchanged(study, raters)
        stored_design(study, raters)  # first, because this is the part that can be cancelled
        removed = [text for text in _asked(load_study(path)) if text not in _asked(study)]
        write_durably(path, text.encode())
        amend_manifest(path.parent, [path])
    if removed:
        warnings.warn(
            f"Participants are no longer asked: {listing(map(quoted, removed), len(removed))}. "
            f"{option('consent_item')} and {option('eligibility')} each replace the earlier ones, "
            "so give all that you want in one command.",
            stacklevel=4,
        )
    return path.parent


def _asked(study: Study) -> list[str]:
    """Return the statements and questions that come before anyone takes part."""
    settings = study.settings
    return [*settings.texts.consent_items, *(rule.text for rule in settings.eligibility)]


def _refuse_new_design(spec: SetSpec, study: Study) -> None:
    if load_study(spec.folder).fingerprint != study.fingerprint:
        raise OptsegError(
            "People have answered already, and this would change what their answers mean, so "
            "nothing was changed. The items, the questions, the scale and its labels, and the "
            "task's settings must now stay. If you were only trying the study, delete your own "
            f"answers with `{command('withdraw_participant')}` first."
        )


def changed(spec: SetSpec) -> tuple[Study, str]:
    """The study as it would be, and the text of its study.toml."""
    path = toml_path(spec.folder, "study.toml")
    before = load_study(path)
    document: Any = tomlkit.parse(toml_text(path))
    is_rating = before.task.kind == "rating"
    if not is_rating and (spec.trials or spec.attributes or spec.dont_know):
        own = listing(map(option, ("trials", "attributes", "dont_know")))
        raise OptsegError(f"{own} are for rating studies only.")
    values = {"participants": spec.participants, "trials_per_attribute": spec.trials}
    values |= {"break_every": spec.break_every, **spec.task_settings(type(before.task))}
    for name, value in values.items():
        if value is not None:
            document[name] = value
    _set_ethics(document, spec)
    if spec.font is not None:
        document.setdefault("window", tomlkit.table())["font"] = spec.font
    _set_online(document, spec)
    if spec.attributes:
        _set_attributes(document, spec.attributes)
    set_texts(document, before, spec.text)
    is_given = "machines" in spec.model_fields_set
    names = spec.machines if is_given or not spec.participants else list(before.machines)
    if any("=" in name for name in names):
        _give_numbers(document, names)
    elif names or is_given:
        if before.machines and read_raters(path.parent / "data"):
            now = ",".join(f"{name}={run}" for name, run in before.settings.machines.items())
            raise OptsegError(
                "The machines have their numbers, and there are data. So that no participant is "
                f"run twice, say which numbers each gets. They now have {option('machines', now)}."
            )
        _share_out(document, names)

    text = tomlkit.dumps(document)
    study = study_of(path, text)
    if getattr(study.task, "procedure", None) != getattr(before.task, "procedure", None):
        raise OptsegError(
            "That would be another procedure, with other texts, fonts or practice answers. Make a "
            f"new study for it, with `{command('new_study')}`."
        )
    return study, text


def current(study: Study) -> dict[str, Any]:
    """What the options that suit this study are now."""
    s = study.settings
    values = {name: value for name, value in study.task if name in SetSpec.model_fields}
    values |= {"participants": s.participants, "break_every": s.break_every, "font": s.window.font}
    values |= {"machines": list(s.machines), "consent_item": s.texts.consent_items}
    values |= {"eligibility": [own.text for own in s.eligibility], "link_id": s.online.id}
    values |= {name: getattr(s.online, name) for name in [*_CODES_AND_LINKS, "away_minutes"]}
    if study.task.kind == "rating":
        values |= {"attributes": [own.name for own in s.attributes]}
        values |= {"trials": s.trials_per_attribute}
        values |= {"dont_know": bool(s.texts.unknown)} if study.task.set_size == 1 else {}
    return values


def _set_online(document: Any, spec: SetSpec) -> None:
    values = {name: getattr(spec, name) for name in [*_CODES_AND_LINKS, "away_minutes"]}
    for name, value in (values | {"id": spec.link_id}).items():
        if value is None:
            continue
        if name.endswith("_link"):
            _check_link(name, value)
        online = document.setdefault("online", tomlkit.table())
        if value:
            online[name] = value
        else:
            online.pop(name, None)


def _check_link(name: str, link: str) -> None:
    """Refuse a link that still has a platform's own placeholder, since nobody would be credited."""
    if link and not re.fullmatch(r"https?://\S+", link):
        raise OptsegError(
            f"{option(name)} must start with https:// or http://, and have no spaces."
        )
    if found := re.search(
        r"(?<==)X{3,}(?=&|$)|\{\{%\w+%}}|%SURVEY_CODE%|\$?\{(?!id})[^{}]*}", link
    ):
        raise OptsegError(
            f'{option(name)} has "{found[0]}", which optseg would not fill in. Write {{id}} where '
            "the person's id belongs."
        )


def _set_ethics(document: Any, spec: SetSpec) -> None:
    texts, given = document["texts"], spec.model_fields_set  # an empty value takes a part away
    for name, path in {"consent": spec.consent, "debriefing": spec.debriefing}.items():
        if path is not None:
            texts[name] = tomlkit.string(f"\n{_text_of(path)}\n", multiline=True)
    if "consent_item" in given:
        texts["consent_items"] = spec.consent_item
    usual = usual_texts_like(texts["skip"])
    if spec.dont_know:
        texts.setdefault("unknown", usual["dont_know"])
    elif "dont_know" in given:
        texts.pop("unknown", None)
    if "eligibility" in given and not spec.eligibility:
        document.pop("eligibility", None)
    if spec.eligibility:
        texts.setdefault("ineligible", usual["ineligible"])
        answers = {"options": usual["yes_no"], "accepted": usual["yes_no"][:1]}
        document["eligibility"] = [{"text": text, **answers} for text in spec.eligibility]


def _text_of(path: Path) -> str:
    if not path.is_file() or path.suffix.lower() not in (".txt", ".md", ""):
        raise OptsegError(
            f"A consent form or a debriefing must be a .txt file that exists, and {path} is not."
        )
    if not (text := decode_form(path.name, path.read_bytes()).strip()):
        raise OptsegError(f"{path} is empty.")
    return "\n".join(text.splitlines())


def _set_attributes(document: Any, names: list[str]) -> None:
    """One that the study has already keeps its label, its question and its reversal."""
    known = {own["name"].casefold(): own.unwrap() for own in document["attributes"]}
    tables = document["attributes"]
    for name in names:
        table = tomlkit.item(known.get(name.casefold(), {"name": name, "label": name}))
        tables.append(table.add(tomlkit.nl()))
    for _ in known:
        del tables[0]


def _give_numbers(document: Any, rules: list[str]) -> None:
    """Each rule is like lab=1..50. Loading the study checks the numbers."""
    numbers = {name.strip(): run.strip() for name, _, run in (r.partition("=") for r in rules)}
    if len(set(map(str.casefold, numbers))) < len(rules) or "" in [*numbers, *numbers.values()]:
        raise OptsegError(
            "Each machine needs its own name. Give numbers to all of them or to none, as in "
            f"{option('machines', 'lab=1..50,online=51..80')}."
        )
    _write_machines(document, numbers)


def _write_machines(document: Any, numbers: dict[str, str]) -> None:
    table = document.setdefault("machines", tomlkit.table())
    for name in list(table):
        del table[name]
    table.update(numbers)


def _share_out(document: Any, names: list[str]) -> None:
    """Each machine gets a run of numbers, as equal as can be."""
    if not names:
        _write_machines(document, {})
        return
    total = document["participants"]
    if len(set(map(str.casefold, names))) < len(names) or len(names) > total:
        raise OptsegError(
            f"Each machine needs its own name, and one or more of the {total} participants."
        )
    ends = [place * total // len(names) for place in range(len(names) + 1)]
    runs = [f"{start + 1}..{stop}" for start, stop in pairwise(ends)]
    _write_machines(document, dict(zip(names, runs, strict=True)))
