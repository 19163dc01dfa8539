"""Builder's file format. PsychoPy gives every parameter that is left out its default."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

VERSION = "2026.2.0"  # an older PsychoPy says that the file is newer than itself
Params = dict[str, Any]


class EachRepeat(str):
    """A parameter that Builder sets again whenever its routine starts."""


def python_literal(value: object) -> str:
    """Return a value as Python code that Builder leaves alone.

    Builder acts on `$` and on `&#10;` even inside quotation marks, so those are escaped.
    """
    return repr(value).replace("$", r"\x24").replace("&#", r"\x26#")


def escape_text(words: str) -> str:
    """Return the parameter that makes a Text component show exactly these words.

    That is the words themselves, or code for them if Builder would change or run them.
    """
    words = unicodedata.normalize("NFC", words)
    is_plain = words.replace("\n", "").isprintable() and words.lower() != "none"
    if is_plain and not set(words) & set("$\\&"):
        return words
    return "$" + python_literal(words)


@dataclass(frozen=True)
class Component:
    """One part of a routine, with its parameters under Builder's names."""

    kind: str  # such as Text or Keyboard
    name: str
    params: Params


@dataclass(frozen=True)
class Routine:
    """One screen of a Builder experiment."""

    name: str
    description: str
    components: list[Component]
    params: Params = field(default_factory=dict)


@dataclass(frozen=True)
class Loop:
    """Routines and inner loops that repeat, in order, for each row of a conditions file."""

    name: str
    body: list["Routine | Loop"]
    conditions: str = ""  # the file's path, or "$" and a variable that holds it
    repeats: str = "1"  # as Python code
    rows: str = ""  # a slice such as "0:12"; empty for all rows
    is_trials: bool = False  # whether each turn is a row of the data


Flow = list[Routine | Loop]


def _add_node(parent: ElementTree.Element, tag: str, params: Params, **attributes: str) -> None:
    """Add an XML element to `parent`, with a child <Param> for each of the parameters."""
    node = ElementTree.SubElement(parent, tag, attributes)
    for name, value in params.items():
        param = ElementTree.SubElement(node, "Param", name=name, val=str(value))
        if isinstance(value, bool) or name == "Selected rows":  # Or these are read as code.
            param.set("valType", type(value).__name__)
        if isinstance(value, EachRepeat):
            param.set("updates", "set every repeat")


def _define_routine(routines_node: ElementTree.Element, routine: Routine) -> None:
    """Add a routine with its components to <Routines>, unless one of that name is there."""
    if any(node.get("name") == routine.name for node in routines_node):
        return
    node = ElementTree.SubElement(routines_node, "Routine", name=routine.name)
    params = {"desc": routine.description, "saveStartStop": False} | routine.params
    for component in (Component("RoutineSettings", routine.name, params), *routine.components):
        named_params = {"name": component.name} | component.params
        _add_node(node, f"{component.kind}Component", named_params, name=component.name)


def _add_flow(
    flow_node: ElementTree.Element, routines_node: ElementTree.Element, flow: Flow
) -> None:
    """Add routines and loops to <Flow> in their order, and define each routine in <Routines>."""
    for step in flow:
        if isinstance(step, Routine):
            ElementTree.SubElement(flow_node, "Routine", name=step.name)
            _define_routine(routines_node, step)
            continue
        params = {
            "name": step.name,
            "loopType": "sequential",
            "nReps": step.repeats,
            "conditionsFile": step.conditions,
            "Selected rows": step.rows,
            "isTrials": step.is_trials,
        }
        _add_node(flow_node, "LoopInitiator", params, loopType="TrialHandler", name=step.name)
        _add_flow(flow_node, routines_node, step.body)
        ElementTree.SubElement(flow_node, "LoopTerminator", name=step.name)


def psyexp_bytes(settings: Params, flow: Flow) -> bytes:
    """Return the XML of a .psyexp file that has these experiment settings and this flow."""
    root = ElementTree.Element("PsychoPy2experiment", encoding="utf-8", version=VERSION)
    _add_node(root, "Settings", settings)
    routines_node = ElementTree.SubElement(root, "Routines")
    _add_flow(ElementTree.SubElement(root, "Flow"), routines_node, flow)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
