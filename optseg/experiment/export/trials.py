"""A timeline's trials as rows of conditions, and the routines that show those.

Each kind of screen in a trial becomes a routine, and each thing on it a component. What is the same
in all trials stands in the component, and what differs becomes a column.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optseg.experiment.export.components import (
    Lettering,
    changing_picture,
    code,
    in_frames,
    in_seconds,
    keyboard,
    picture_cells,
)
from optseg.experiment.export.pages import Row
from optseg.experiment.export.psyexp import (
    Component,
    EachRepeat,
    Params,
    Routine,
    literal,
)
from optseg.experiment.export.text_pictures import Picture
from optseg.experiment.timed.screens import MESSAGE
from optseg.experiment.timeline import PAPER, Box, Element, Screen
from optseg.files.pictures.read import colour_of, read_picture

TALLEST_SCREEN = 2160  # pixels. A picture that is larger than it needs only loads more slowly.


def _kind_of(screen: Screen) -> str:
    if screen["name"] != "timed":
        return screen["name"]
    return "trial" if screen["response"]["keys"] else "study"


@dataclass
class _Kind:
    """A kind of screen. All of them have the first one's stages, durations and keys."""

    name: str
    first: Screen
    trial_types: dict[str, None] = field(default_factory=dict)
    # By the component's name: the stage in which it is shown, and how it looks.
    parts: dict[str, tuple[str, Element]] = field(default_factory=dict)
    count: int = 0

    def named(self, part: str) -> str:
        return part if self.name == "trial" else f"{self.name}_{part}"

    def parts_of(self, screen: Screen) -> dict[str, tuple[str, Element]]:
        """Hints belong to no stage, as they stay up through all of them."""
        hints = [own for own in screen["elements"] if "role" not in own]
        parts = {self.named(f"hint_{at}"): ("", own) for at, own in enumerate(hints, 1)}
        for stage in (*screen["stages"], {"name": "target", "elements": screen["elements"]}):
            for own in (own for own in stage["elements"] if own not in hints):
                name = self.named(own["role"] if own.get("role") == "question" else stage["name"])
                parts[name + "_picture" * (own["kind"] == "picture")] = stage["name"], own
        return parts


@dataclass
class Trials:
    folder: Path
    lettering: Lettering
    pictures: Mapping[str, Path]
    durations: dict[str, int] = field(default_factory=dict)  # of all that is counted in frames
    _kinds: dict[str, _Kind] = field(default_factory=dict)
    _cells: dict[str, list[Any]] = field(default_factory=dict)  # those of each column
    _copies: dict[str, Picture] = field(default_factory=dict)
    _feedback: dict[str, dict[str, Screen]] = field(default_factory=dict)  # by trial type, verdict
    _fixed: dict[str, str] = field(default_factory=dict)  # what needs no column

    def cells(self, trial_type: str, screen: Screen) -> Row:
        """What one screen adds to its trial's row."""
        kind = self._kinds.setdefault(name := _kind_of(screen), _Kind(name, screen))
        kind.trial_types[trial_type] = None
        kind.count += 1
        row = {kind.named(f"answer_{key}"): own for key, own in screen["response"]["keys"].items()}
        for part, (stage, element) in kind.parts_of(screen).items():
            kind.parts.setdefault(part, (stage, element))
            if element["kind"] == "picture":
                row |= picture_cells(part, self._copy(element))
            elif pictures := self.lettering.pictures:
                look = Box(*element["box"]), element["size"], element["colour"]
                row |= picture_cells(part, pictures.write(element["text"], *look))
            else:
                row[f"{part}_shown"] = element["text"]
        for column, cell in row.items():
            self._cells.setdefault(column, []).append(cell)
        for verdict, screens in (screen.get("feedback") or {}).items():
            if screens:
                self._feedback.setdefault(trial_type, {})[verdict] = screens[0]
        return row

    def _copy(self, element: Element) -> Picture:
        """Copy the picture upright and in its true colours, which PsychoPy would not show."""
        if (item := element["item"]) not in self._copies:
            box, file = Box(*element["box"]), f"pictures/{len(self._copies) + 1}.png"
            picture = read_picture(self.pictures[item], colour_of(PAPER)).convert("RGB")
            picture.thumbnail((box.width * TALLEST_SCREEN, box.height * TALLEST_SCREEN))
            (self.folder / file).parent.mkdir(exist_ok=True)
            picture.save(self.folder / file)
            scale = min(box.width / picture.width, box.height / picture.height)
            width, height = (round(side * scale, 4) for side in picture.size)
            self._copies[item] = Picture(file, width, height)
        return self._copies[item]

    def needs_column(self, name: str) -> bool:
        """Once the routines have been made."""
        return name not in self._fixed

    def _is_fixed(self, kind: _Kind, column: str) -> bool:
        cells = self._cells[column]
        if len(cells) == kind.count and len(set(cells)) == 1:
            self._fixed[column] = cells[0]
        return column in self._fixed

    def _frames(self, name: str, ms: int) -> str:
        """The code for a duration. Each is set in one place, for the user to change."""
        if not ms:
            return ""
        self.durations[name] = ms
        return f"frames['{name}']"

    def _timings(self, kind: _Kind) -> dict[str, Params]:
        screen, response = kind.first, kind.first["response"]
        shown = screen["shown_ms"] or response["timeout_ms"] * (not response["keys"])
        stages = [*screen["stages"], {"name": "target", "ms": shown}]
        before = [self._frames(kind.named("interval"), screen["blank_ms"])]
        timings = {"": in_frames(before[0] or "0") | {"saveStartStop": False}}
        for stage in stages:
            length = self._frames(kind.named(stage["name"]), stage["ms"])
            timings[stage["name"]] = in_frames(" + ".join(filter(None, before)) or "0", length)
            before.append(length)
        return timings

    def _component(self, kind: _Kind, part: str, timings: dict[str, Params]) -> Component:
        stage, element = kind.parts[part]
        box, timing = Box(*element["box"]), timings[stage]
        if element["kind"] == "picture":
            return changing_picture(part, part, box, timing)
        if self.lettering.pictures:
            return changing_picture(f"{part}_text", part, box, timing)
        look = (box, element["size"], timing, element["colour"])
        if self._is_fixed(kind, f"{part}_shown"):
            return self.lettering.fixed(f"{part}_text", element["text"], *look)
        return self.lettering.text(f"{part}_text", EachRepeat(f"$as_text({part}_shown)"), *look)

    def _routine(self, kind: _Kind) -> Routine:
        timings, response = self._timings(kind), kind.first["response"]
        order = {stage: at for at, stage in enumerate([*list(timings)[1:], ""])}
        parts = sorted(kind.parts, key=lambda part: order[kind.parts[part][0]])
        components, params = [self._component(kind, part, timings) for part in parts], {}
        every = {name for own in self._kinds.values() for name in own.trial_types}
        if others := sorted(every - set(kind.trial_types)):
            params["skipIf"] = f"trial_type in {others}"
        if keys := response["keys"]:
            name, limit = f"{kind.name}_keys", response["timeout_ms"] / 1000 or ""
            timing = timings["target"] | {"stopType": "duration (s)", "stopVal": limit}
            if "expected" in kind.first:
                timing |= {"storeCorrect": True, "correctAns": "$expected_key"}
            components += [
                keyboard(name, repr(list(keys)), timing),
                code(f"{kind.name}_code", end_routine=self._storing(kind, name, others)),
            ]
            params |= {"stopType": "condition", "stopVal": f"{name}.status == FINISHED"}
        about = "Its durations are set in the routine setup."
        return Routine(f"{kind.name}_screen", about, components, params)

    def _storing(self, kind: _Kind, keys: str, skipped: list[str]) -> str:
        """The code that stores an answer under the names that `analyse` knows."""
        columns = {key: kind.named(f"answer_{key}") for key in kind.first["response"]["keys"]}
        answers = ", ".join(
            f"{key!r}: {literal(self._fixed[own]) if self._is_fixed(kind, own) else own}"
            for key, own in columns.items()
        )
        answer = f"{{{answers}}}[{keys}.keys]"
        if "expected" not in kind.first:
            return (
                f"if {keys}.keys and verdict != 'late':\n"
                f"    thisExp.addData({kind.name!r}, {answer})\n"
            )
        return (
            "verdict = None\n"
            f"if {keys}.keys:\n"
            f"    verdict = 'right' if {keys}.corr else 'wrong'\n"
            f"    thisExp.addData('key', {keys}.keys)\n"
            f"    thisExp.addData('response', {answer})\n"
            f"    thisExp.addData('rt', {keys}.rt)\n"
            f"{f'elif trial_type not in {skipped}' if skipped else 'else'}:\n"
            "    verdict = 'late'\n"
            "if verdict:\n"
            "    thisExp.addData('correct', int(verdict == 'right'))\n"
            "    verdicts.append(verdict)\n"
        )

    def _feedback_routine(self) -> Routine:
        screens = {verdict: s for own in self._feedback.values() for verdict, s in own.items()}
        looks = {verdict: own["elements"][0] for verdict, own in screens.items()}
        timing = in_seconds(0, screens["late"]["response"]["timeout_ms"] / 1000)
        size = looks["late"]["size"]
        said: dict[str, tuple[object, ...]] = {
            verdict: (look["text"], look["colour"]) for verdict, look in looks.items()
        }
        if pictures := self.lettering.pictures:
            for verdict, look in looks.items():
                said[verdict] = tuple(pictures.write(look["text"], MESSAGE, size, look["colour"]))
            names, nothing = "message_file, message_width, message_height", "(None, 0, 0)"
            text = changing_picture("feedback_text", "message", MESSAGE, timing)
        else:
            names, nothing = "message, message_colour", "('', 'black')"
            style = (MESSAGE, size, timing, EachRepeat("$message_colour"))
            text = self.lettering.text("feedback_text", EachRepeat("$message"), *style)
        told = {trial_type: list(own) for trial_type, own in self._feedback.items()}
        choosing = code(
            "feedback_code",
            begin_experiment=f"feedback_texts = {literal(said)}\nfeedback_after = {told}\n",
            begin_routine=f"{names} = feedback_texts.get(verdict, {nothing})\n",
        )
        skip = {"skipIf": "verdict not in feedback_after.get(trial_type, [])"}
        return Routine("feedback", "In practice, and after a time-out.", [choosing, text], skip)

    def routines(self) -> list[Routine]:
        """Once the cells of all trials have been asked for."""
        return [*map(self._routine, self._kinds.values()), self._feedback_routine()]
