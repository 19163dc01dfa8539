"""Put a study through random histories, and compare its folders with a simple model.

python benchmarks/histories.py [HISTORIES [FIRST SEED]]

The people are simulated. Each answer has a serial number as its response time, so the model only
has to remember which numbers each folder acknowledged, and whose they are. A fifth of the actions
get a fuse, which kills their program at one of its next file actions. The folders are read here
with the csv and json modules, and not by optseg.
"""

import csv
import json
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import warnings
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from common import show
from history_actors import KILLED, Server, run_step, run_window

import optseg

ACTIONS_IN_A_HISTORY, MOST_FOLDERS, TRIALS, FIRST_SERIAL = 30, 3, 5, 700_000
WEIGHTS = {"join": 8, "answer": 14, "window": 4, "kill": 1, "restart": 2, "stop": 1, "set": 2}
WEIGHTS |= {"copy": 2, "move_browser": 1, "collect": 4, "withdraw": 2, "touch": 4, "close": 0.2}


class Fault(AssertionError):
    """A folder does not hold what the model says."""


@dataclass
class Model:
    """What one folder should hold."""

    thanks: str
    participants: int = 6
    answers: dict[str, set[int]] = field(default_factory=dict)  # acknowledged, by rater
    trials: Counter = field(default_factory=Counter)  # the fewest that count, by rater
    numbers: dict[str, int] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)  # by rater
    paid: set[str] = field(default_factory=set)  # the ids that were given their code
    withdrawn: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)  # by hand
    is_closed: bool = False
    is_exact: bool = True  # a killed program may have given out a number that the model lacks

    def acknowledge(self, rater, number, serials):
        self.numbers[rater] = number
        self.answers.setdefault(rater, set()).update(serials.values())
        self.trials[rater] = max([self.trials[rater], *serials])

    def present(self):
        return {r: n for r, n in self.numbers.items() if r not in self.withdrawn | self.deleted}


@dataclass
class Site:
    folder: Path
    model: Model
    server: Server | None = None


@dataclass
class Browser:
    site: Site
    token: str
    id: str
    rater: str = ""
    number: int = 0
    done: int = 0
    waiting: dict[int, int] = field(default_factory=dict)  # the serial of each unsent trial


def require(is_true, fault):
    if not is_true:
        raise Fault(fault)


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def stored_answers(folder, pattern):
    """Return (rater, trial, serial) for each row of the CSV files or the journals."""
    rows = []
    for path in folder.glob(pattern):
        if path.suffix == ".csv":
            rows += rows_in(path)
        else:
            lines = map(json.loads, path.read_text("utf-8").splitlines())
            rows += [line["trial"] for line in lines if "trial" in line]
    return [(row["rater"], int(row["trial"]), int(float(row["rt"]))) for row in rows if row["rt"]]


class History:
    def __init__(self, template, home, seed, tally):
        self.rng, self.home, self.tally = random.Random(seed), home, tally
        self.sites = [Site(shutil.copytree(template, home / "0"), Model("Thanks 0"))]
        self.browsers, self.serials, self.log = [], count(FIRST_SERIAL), ["start"]

    def play(self):
        try:
            self.restart(self.sites[0])
            names = self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=ACTIONS_IN_A_HISTORY)
            for name in names:
                site = self.rng.choice(self.sites)
                self.log.append(f"{name} in {site.folder.name}")
                getattr(self, name)(site)
                self.check_answers(site, "data-journal/*.jsonl")
            for site in self.sites:
                self.stop(site)
                self.check_everything(site)
        finally:
            for site in self.sites:
                self.kill(site)

    def fuse(self):
        return int(self.rng.expovariate(1 / 12)) if self.rng.random() < 0.2 else None

    def note(self, site, action, outcome):
        """Count an outcome, and return whether the action was done."""
        self.log[-1] += f": {outcome}"
        require(outcome[0] != "crashed", outcome[1])
        self.tally[action, outcome[0]] += 1
        site.model.is_exact &= outcome != KILLED
        return outcome[0] == "done"

    def ask(self, site, action, request, **arguments):
        outcome = site.server.ask(request, self.fuse(), **arguments)
        if outcome == KILLED:
            site.server.wait()
            site.server = None
        self.note(site, action, outcome)
        return outcome

    # What can happen

    def restart(self, site):
        self.stop(site)
        site.server = Server(site.folder)
        outcome = site.server.receive()
        require(self.note(site, "restart", outcome), f"The server did not start: {outcome}")
        require(not list(site.folder.rglob(".optseg-*")), "A hidden folder was not cleared.")
        self.check_withdrawn(site)

    def stop(self, site):
        if site.server:
            self.note(site, "stop", site.server.ask("stop"))
            site.server.wait()
            site.server = None

    def kill(self, site):
        if site.server:
            os.kill(site.server.pid, signal.SIGKILL)
            site.server.wait()
            site.server = None
            self.tally["kill", "done"] += 1

    def join(self, site):
        if not site.server:
            self.restart(site)
        unplaced = [b for b in self.browsers if b.site is site and not b.rater]
        if not unplaced:
            id = f"person-{self.rng.randrange(16**6):06x}" if self.rng.random() < 0.8 else ""
            unplaced.append(Browser(site, f"{self.rng.getrandbits(256):064x}", id))
            self.browsers += unplaced
        browser, model = unplaced[0], site.model
        free = sorted(set(range(1, model.participants + 1)) - set(model.present().values()))
        was_exact = model.is_exact
        status, reply = self.ask(site, "join", "join", token=browser.token, id=browser.id)
        if status == "refused":
            self.browsers.remove(browser)
            require(model.is_closed or not free or not was_exact, f"A newcomer got {reply}.")
        if status != "done":
            return
        browser.rater, browser.number, browser.done, thanks = reply
        require(thanks == model.thanks, "The server has an older study than the folder.")
        if was_exact:
            require(not model.is_closed, "A closed study took someone new.")
            require([browser.number] == free[:1], f"They got {browser.number}, of {free}.")
        model.acknowledge(browser.rater, browser.number, {})
        model.ids[browser.rater] = browser.id
        self.check_ids(site)

    def answer(self, site):
        """Someone answers, whether or not the server is up, and their browser sends what it can."""
        placed = [b for b in self.browsers if b.site is site and b.rater and b.done < TRIALS]
        if not placed:
            return self.join(site)
        browser, model = self.rng.choice(placed), site.model
        last = max([browser.done, *browser.waiting])
        for trial in range(last + 1, min(last + self.rng.randint(1, 4), TRIALS) + 1):
            browser.waiting[trial] = next(self.serials)
        if not site.server:
            return
        who = {"token": browser.token, "id": browser.id}
        status, reply = self.ask(site, "answer", "store", serials=browser.waiting, **who)
        if status == "refused":
            self.browsers.remove(browser)
            require(browser.rater not in model.present(), f"An answer got {reply}.")
        if status != "done":
            return
        require(browser.rater not in model.withdrawn, "Someone who withdrew could answer.")
        self.tally["answers"] += len(browser.waiting)
        stored = stored_answers(site.folder, f"data-journal/*{browser.rater}.jsonl")
        if model.trials[browser.rater] > browser.done:
            # They were collected from a copy, where their browser gave these trials already.
            browser.waiting = {
                t: s for t, s in browser.waiting.items() if (browser.rater, t, s) in stored
            }
        model.acknowledge(browser.rater, browser.number, browser.waiting)
        browser.done, browser.waiting = reply, {}
        if reply == TRIALS and browser.id:
            model.paid.add(browser.id)
            self.check_ids(site)

    def window(self, site):
        model, number = site.model, self.rng.randint(1, site.model.participants)
        serials = [next(self.serials) for _ in range(self.rng.randint(0, TRIALS + 1))]
        resumes = self.rng.random() < 0.7
        outcome, safe = run_window(site.folder, number, serials, resumes, self.fuse())
        self.note(site, "window", outcome)
        if not safe:
            return
        stored = stored_answers(site.folder, "data-journal/*.jsonl")
        raters = {rater for rater, *answer in stored if tuple(answer) in safe}
        require(len(raters) == 1, f"The window's answers are in {len(raters)} files.")
        online = [r for r, n in model.present().items() if n == number and r in model.ids]
        rater = raters.pop()
        require(rater in model.numbers or not online, "The window took a number that was held.")
        model.acknowledge(rater, number, dict(safe))
        self.tally["answers"] += len(safe)

    def set(self, site):
        model, thanks = site.model, f"Thanks {len(self.log)}"
        changes = {"text": f"thanks={thanks}", "participants": model.participants + 1}
        is_new_design = bool(model.present()) and self.rng.random() < 0.3
        if is_new_design:
            changes["likert_points"] = 5
        outcome = run_step(lambda: optseg.set_study(site.folder, **changes), self.fuse())
        is_done = self.note(site, "set", outcome)
        if outcome != KILLED:
            require(is_done == (not site.server and not is_new_design), f"`set` gave {outcome}.")
        text = (site.folder / "study.toml").read_text("utf-8")
        is_in_force = f'"{thanks}"' in text
        require(is_in_force == is_done or outcome == KILLED, "A change was half made.")
        if is_in_force:
            require(f"participants = {model.participants + 1}" in text, "A change was half made.")
            model.thanks, model.participants = thanks, model.participants + 1

    def copy(self, site):
        if len(self.sites) < MOST_FOLDERS:
            folder = shutil.copytree(site.folder, self.home / str(len(self.sites)))
            self.sites.append(Site(folder, deepcopy(site.model)))
            self.tally["copy", "done"] += 1

    def move_browser(self, site):
        """Someone goes on in a copy too, and so gives other answers to the same trials."""
        known = [b for b in self.browsers if b.site is not site and b.rater in site.model.ids]
        here = {browser.rater for browser in self.browsers if browser.site is site}
        if site.server and (known := [b for b in known if b.rater not in here]):
            other = self.rng.choice(known)
            if other.rater in site.model.present():
                status, reply = self.ask(site, "reload", "join", token=other.token, id=other.id)
                require(status != "refused", f"Someone who came back got {reply}.")
                if status == "done":
                    self.browsers.append(Browser(site, other.token, other.id, *reply[:3]))

    def collect(self, site):
        if not (copies := [other for other in self.sites if other is not site]):
            return
        source, model = self.rng.choice(copies), site.model
        outcome = run_step(lambda: optseg.collect_study(site.folder, source.folder), self.fuse())
        if outcome[0] == "done":
            outcome = ("done", "")
        if not self.note(site, "collect", outcome):
            is_expected = site.server or source.model.participants > model.participants
            require(outcome == KILLED or is_expected, f"`collect` gave {outcome}.")
            model.withdrawn |= source.model.withdrawn & self.markers(site)
            return
        model.withdrawn |= source.model.withdrawn
        model.is_exact &= source.model.is_exact
        for rater, number in source.model.present().items():
            if source.model.trials[rater] and rater not in model.withdrawn | model.deleted:
                model.acknowledge(rater, number, {})
                model.answers[rater] |= source.model.answers[rater]
                model.trials[rater] = max(model.trials[rater], source.model.trials[rater])
        self.check_withdrawn(site)

    def markers(self, site):
        return {path.stem for path in site.folder.glob("withdrawn/*.json")}

    def withdraw(self, site):
        model = site.model
        if not (present := model.present()):
            return
        rater = self.rng.choice(list(present))
        ways = [{"rater": rater}]
        if model.is_exact and not model.deleted:
            ways.append({"participant": present[rater]})
        if model.ids.get(rater) and not model.is_closed:
            ways.append({"platform_id": model.ids[rater]})
        way = self.rng.choice(ways)
        outcome = run_step(
            lambda: optseg.withdraw_participant(site.folder, yes=True, **way), self.fuse()
        )
        is_shared = list(present.values()).count(way.get("participant")) > 1
        is_done = self.note(site, "withdraw", outcome)
        require(outcome == KILLED or is_done != is_shared, f"`withdraw` gave {outcome}.")
        if is_done or rater in self.markers(site):
            model.withdrawn.add(rater)
        if is_done:
            self.check_withdrawn(site)

    def close(self, site):
        outcome = run_step(lambda: optseg.close_study(site.folder, yes=True), self.fuse())
        require(self.note(site, "close", outcome) or outcome == KILLED, f"`close` gave {outcome}.")
        site.model.is_closed = (site.folder / "closed.json").exists()

    def touch(self, site):
        """Do to one file what an editor, a spreadsheet, a sync tool or a tidy researcher might."""
        folder, model = site.folder, site.model
        files = sorted(folder.glob("data/*.csv"), key=lambda path: path.stat().st_mtime_ns)
        file, visits = self.rng.choice(files) if files else None, folder / "online/visits.jsonl"
        what = self.rng.choice(["cut", "merge", "delete", "visits", "comment", "roster", "rename"])
        self.log[-1] += f": {what}"
        if what == "cut" and file:
            os.truncate(file, self.rng.randrange(file.stat().st_size + 1))
        elif what == "merge" and files:
            lines = [path.read_bytes().splitlines(keepends=True) for path in files]
            if whole := [rows for rows in lines if rows[1:] and rows[-1].endswith(b"\n")]:
                merged = whole[0][:1] + [line for rows in whole for line in rows[1:]]
                (folder / "everyone.csv").write_bytes(b"".join(merged))
        elif what == "delete" and file and not site.server:
            self.check_everything(site)
            rater = file.stem.rpartition("_")[2]
            for path in [*folder.glob(f"data*/*{rater}*"), *folder.glob(f"conflicts/*{rater}*")]:
                path.unlink()
            model.deleted.add(rater)
        elif what == "visits" and visits.exists():
            lines = [line for line in visits.read_bytes().splitlines() if line]
            visits.write_bytes(self.rng.choice([b"\n", b"\r\n", b"\n\n"]).join(lines))
        elif what == "comment":
            with (folder / "study.toml").open("a") as settings:
                settings.write("# A remark.\n")
        elif what == "roster" and not model.deleted and not site.server:
            (folder / "roster.json").write_text(self.rng.choice(["", "{", "[]"]))
            self.check_everything(site)
        elif what == "rename" and site.server:
            moved, site.folder = folder.rename(self.home / "moved"), self.home / "moved"
            outcome = site.server.ask("join", token="0" * 64, id="")
            require(outcome[0] == "refused" and not folder.exists(), "A moved study was served.")
            site.folder = moved.rename(folder)
        self.tally["touch", "done"] += 1

    # What must hold

    def check_answers(self, site, pattern):
        model, counted = site.model, stored_answers(site.folder, pattern)
        serials = Counter(serial for _, _, serial in counted)
        require(max(serials.values(), default=1) == 1, "An answer is doubled.")
        conflicts = b"".join(path.read_bytes() for path in site.folder.glob("conflicts/*.csv"))
        kept = set(map(int, re.findall(rb",(7\d{5})\.0000,", conflicts)))
        for rater in model.present():
            found = [(trial, serial) for who, trial, serial in counted if who == rater]
            trials = [trial for trial, _ in found]
            require(trials == list(range(1, len(found) + 1)), f"{rater} has trials {trials}.")
            require(len(found) >= model.trials[rater], f"{rater} has lost trials.")
            lost = model.answers[rater] - {serial for _, serial in found} - kept
            require(not lost, f"{rater} has lost the answers {lost}.")
        require(model.deleted.isdisjoint(who for who, _, _ in counted), "A deleted file is back.")

    def check_withdrawn(self, site):
        model = site.model
        secrets = {name for rater in model.withdrawn for name in (rater, model.ids.get(rater))}
        secrets |= {f"{s}.0000" for r in model.withdrawn for s in model.answers.get(r, ())}
        ids = set(model.ids.values())
        for path in (path for path in site.folder.rglob("*") if path.is_file()):
            content = path.read_bytes().decode("latin-1")
            # Once a study is closed, nothing says which id was theirs.
            may_stay = ids if model.is_closed and path.name == "ids.csv" else set()
            found = [name for name in secrets - {None, ""} - may_stay if name in content]
            require(not found, f"{path.name} still has {found}, which were withdrawn.")

    def check_ids(self, site):
        model, path = site.model, site.folder / "online/ids.csv"
        rows = rows_in(path) if path.exists() else []
        listed = {row["id"]: row["complete"] for row in rows}
        require(list(listed) == sorted(row["id"] for row in rows), "ids.csv is not sorted.")
        for rater, id in model.ids.items():
            if id and rater not in model.withdrawn:
                require(id in listed, f"{id} is not in ids.csv.")
                require(id not in model.paid or listed[id] == "1", f"{id} would not be paid.")

    def check_everything(self, site):
        """After `study status`, the CSV files themselves must be right too."""
        outcome = run_step(lambda: optseg.study_status(site.folder))
        require(outcome[0] == "done", f"`status` gave {outcome}.")
        self.check_answers(site, "data/*.csv")
        self.check_withdrawn(site)
        self.check_ids(site)
        with_ids = {
            path.name
            for path in site.folder.rglob("*")
            if path.is_file() and b"person-" in path.read_bytes()
        }
        allowed = {"ids.csv"} if site.model.is_closed else {"ids.csv", "visits.jsonl"}
        require(with_ids <= allowed, f"There are ids in {with_ids}.")


def make_template(folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        optseg.new_study(folder, items=["blick", "florp", "snarp", "wug"], task="likert", seed=1)
    text = (folder / "study.toml").read_text("utf-8")
    text = re.sub(r"(?m)^practice_trials = \d+", "practice_trials = 0", text)
    (folder / "study.toml").write_text(text, "utf-8")
    optseg.set_study(folder, participants=6, attributes="warm", trials=4, text="thanks=Thanks 0")
    run_step(lambda: optseg.study_status(folder))  # so that children need not load the fonts
    return folder


def run_histories(seeds):
    """Return the counts of all actions, and a description of each history that went wrong."""
    tally, faults = Counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        template = make_template(Path(scratch, "template"))
        for seed in seeds:
            with tempfile.TemporaryDirectory(dir=scratch) as home:
                history = History(template, Path(home), seed, tally)
                try:
                    history.play()
                except Fault as fault:
                    faults.append(f"Seed {seed}: {fault}\n  " + "\n  ".join(history.log))
    return tally, faults


if __name__ == "__main__":
    histories, first = [*map(int, sys.argv[1:]), *[2000, 1][len(sys.argv) - 1 :]]
    tally, faults = run_histories(range(first, first + histories))
    actions = sorted({key[0] for key in tally if isinstance(key, tuple)})
    outcomes = ["done", "refused", "killed"]
    rows = [{"action": a} | {outcome: tally[a, outcome] for outcome in outcomes} for a in actions]
    show(f"{histories:,} histories, with {tally['answers']:,} acknowledged answers", rows)
    print(*faults[:3], f"Histories with a fault: {len(faults)}", sep="\n\n")
