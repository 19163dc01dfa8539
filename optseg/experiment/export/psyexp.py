"""Builder's file format. PsychoPy gives every parameter that is left out its default."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

VERSION = "2026.2.0"  # an older PsychoPy says that the file is newer than itself
Params = dict[str, Any]


class EachRepeat(str):
    """A parameter that Builder sets again whenever its routine starts."""


def literal(value: object) -> str:
    """As Python. Builder acts on `$` and on `&#10;` even inside quotation marks."""
    return repr(value).replace("$", r"\x24").replace("&#", r"\x26#")


def fixed_text(words: str) -> str:
    """For a Text component: the words themselves, unless Builder would change or run them."""
    words = unicodedata.normalize("NFC", words)
    is_plain = words.replace("\n", "").isprintable() and words.lower() != "none"
    return words if is_plain and not set(words) & set("$\\&") else "$" + literal(words)


@dataclass(frozen=True)
class Component:
    kind: str  # such as Text or Keyboard
    name: str
    params: Params


@dataclass(frozen=True)
class Routine:
    name: str
    about: str
    components: list[Component]
    params: Params = field(default_factory=dict)


@dataclass(frozen=True)
class Loop:
    name: str
    body: list["Routine | Loop"]
    conditions: str = ""
    repeats: str = "1"
    rows: str = ""
    is_trials: bool = False  # whether each turn is a row of the data


Flow = list[Routine | Loop]


def _add(parent: ElementTree.Element, tag: str, params: Params, **named: str) -> None:
    node = ElementTree.SubElement(parent, tag, named)
    for name, value in params.items():
        param = ElementTree.SubElement(node, "Param", name=name, val=str(value))
        if isinstance(value, bool) or name == "Selected rows":  # or these are read as code
            param.set("valType", type(value).__name__)
        if isinstance(value, EachRepeat):
            param.set("updates", "set every repeat")


def psyexp_bytes(settings: Params, flow: Flow) -> bytes:
    root = ElementTree.Element("PsychoPy2experiment", encoding="utf-8", version=VERSION)
    _add(root, "Settings", settings)
    routines, order = (ElementTree.SubElement(root, tag) for tag in ("Routines", "Flow"))

    def add_routine(routine: Routine) -> None:
        ElementTree.SubElement(order, "Routine", name=routine.name)
        if any(known.get("name") == routine.name for known in routines):
            return
        node = ElementTree.SubElement(routines, "Routine", name=routine.name)
        usual = {"desc": routine.about, "saveStartStop": False}
        own = Component("RoutineSettings", routine.name, usual | routine.params)
        for part in (own, *routine.components):
            _add(node, f"{part.kind}Component", {"name": part.name} | part.params, name=part.name)

    def add_flow(steps: Flow) -> None:
        for step in steps:
            if isinstance(step, Routine):
                add_routine(step)
                continue
            params = {
                "name": step.name,
                "loopType": "sequential",
                "nReps": step.repeats,
                "conditionsFile": step.conditions,
                "Selected rows": step.rows,
                "isTrials": step.is_trials,
            }
            _add(order, "LoopInitiator", params, loopType="TrialHandler", name=step.name)
            add_flow(step.body)
            ElementTree.SubElement(order, "LoopTerminator", name=step.name)

    add_flow(flow)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
