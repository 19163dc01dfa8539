"""A study as a JATOS study archive: the player, and each participant's screens."""

import gzip
import json
import re
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from optseg import __version__
from optseg.core.errors import OptsegError
from optseg.core.option_names import command, option
from optseg.core.progress import progress_bar
from optseg.experiment.design import Design, load_design
from optseg.experiment.online import script
from optseg.experiment.online.participant_numbers import participant_numbers
from optseg.experiment.online.pictures import write_pictures
from optseg.experiment.participants.roster import JATOS
from optseg.experiment.participants.visits import private_file
from optseg.experiment.settings import ENDINGS
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.study import Study
from optseg.files.disk import scratch_folder, write_durably
from optseg.files.folders import check_file_free, result_file

MAX_BYTES = 200_000_000
MAX_TRIALS = 5000  # JATOS takes 5 MB of results from a page, and a trial takes about 600 bytes
_WORKER_TYPES = ["GeneralMultiple", "GeneralSingle", "PersonalMultiple", "PersonalSingle", "Jatos"]


def write_jatos(study: Study, out: Path, overwrite: bool) -> Path:
    """Write a .jzip file that a JATOS server can import, and return its path.

    Refuse a study that is too large for JATOS, or whose numbers for JATOS are all complete.
    """
    if out.suffix != ".jzip":
        raise OptsegError(f"For JATOS, {option('out')} must end in .jzip, and it is {out}.")
    out = check_file_free(out, overwrite)
    numbers = participant_numbers(study, JATOS, ONLINE)
    design, responses = load_design(study)
    complete = {rater.participant for rater in responses.raters if rater.is_complete}
    if complete.issuperset(numbers):
        raise OptsegError(
            f"Participants {numbers[0]} to {numbers[-1]} are complete, so JATOS would take nobody. "
            f"Raise {option('participants')} with `{command('set_study')}`."
        )
    key = _study_uuid(study)
    properties = _jatos_properties(study, key)
    free_numbers = [number for number in numbers if number not in complete]
    player_settings = _player_settings(study, key, numbers) | {"numbers": free_numbers}
    with result_file(out) as new_file, zipfile.ZipFile(new_file, "w") as archive:
        archive.writestr("study.jas", json.dumps({"version": "3", "data": properties}))
        for name, content in _study_assets(design, player_settings, numbers):
            archive.writestr(f"{properties['dirName']}/{name}", content)
            if new_file.stat().st_size > MAX_BYTES:
                raise OptsegError(
                    f"{out} would be over {MAX_BYTES // 10**6} MB. Plan fewer participants, use "
                    f"fewer or smaller pictures, or run the study with `{command('serve_study')}`."
                )
    return out


def _study_uuid(study: Study) -> uuid.UUID:
    """Return the key by which JATOS knows this design. Its random part is stored at first use.

    It is the same at each export, so that JATOS updates the study and keeps its batch session.
    It differs between folders, since two users of one server cannot import the same key.
    """
    path = private_file(study.folder, "jatos-key.txt")
    if not path.exists():
        write_durably(path, f"{uuid.uuid4()}\n".encode())
    try:
        return uuid.uuid5(uuid.UUID(path.read_text("utf-8").strip()), study.fingerprint)
    except ValueError as error:
        raise OptsegError(
            f"{path} is damaged. Restore it, or delete it to export a study that is new to JATOS."
        ) from error


def _jatos_properties(study: Study, key: uuid.UUID) -> dict[str, Any]:
    """Return what study.jas tells JATOS: the title, the folder, one component and one batch."""
    # JATOS refuses a title that looks like HTML.
    title = re.sub(r"[^\w.-]+", " ", study.folder.resolve().name).strip()[:100] or "study"
    page = {"title": "Study", "htmlFilePath": "index.html", "reloadable": True}
    batch = {"title": "Default", "allowedWorkerTypes": _WORKER_TYPES}
    return {
        "uuid": str(key),
        "title": title,
        "description": f"A {study.settings.task} study, exported by optseg {__version__}.",
        "dirName": f"optseg-{key}",
        "componentList": [{"uuid": str(uuid.uuid5(key, "page")), "active": True, **page}],
        "batchList": [{"uuid": str(uuid.uuid5(key, "batch")), "active": True, **batch}],
    }


def _player_settings(study: Study, key: uuid.UUID, numbers: range) -> dict[str, Any]:
    """Return what study.json tells the player, such as its texts, numbers and endings."""
    online = study.settings.online
    return {
        "front": script.public_screens(study, "real"),
        "key": str(key),
        "range": [numbers[0], numbers[-1]],
        "away_seconds": 60 * online.away_minutes,
        "endings": {ending: online.code_and_link(ending) for ending in ENDINGS},
    }


def _index_page(texts: dict[str, str]) -> bytes:
    """Return index.html for JATOS. It is ASCII, since JATOS may read it in another encoding."""
    page = script.index_page(texts)
    page = page.replace('<script id="boot"', '<script src="jatos.js"></script><script id="boot"')
    # The browser has to unpack each participant's trials itself.
    page = page.replace('"server.js"', '"on_jatos.js" data-needs="DecompressionStream"')
    return page.encode("ascii", "xmlcharrefreplace")


def _study_assets(
    design: Design, player_settings: dict[str, Any], numbers: range
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file that JATOS serves: player, pictures and trials."""
    yield "study.json", json.dumps(player_settings).encode()
    yield "index.html", _index_page(player_settings["front"]["texts"])
    for path in sorted(script.PLAYER_FOLDER.iterdir()):
        if path.suffix in (".js", ".css") and path.name != "server.js":
            yield path.name, path.read_bytes()
    with scratch_folder(Path(tempfile.gettempdir()), private=True) as picture_folder:
        pictures = write_pictures(design.study, picture_folder)
        for name in sorted(set(pictures.values())):
            yield f"pictures/{name}", (picture_folder / name).read_bytes()
    with progress_bar("Writing each participant's trials") as progress:
        for count, number in enumerate(numbers, 1):
            trials = design.trials(number)
            if len(trials) > MAX_TRIALS:
                raise OptsegError(
                    f"Participant {number} has {len(trials):,} trials, and JATOS has room for the "
                    f"answers to {MAX_TRIALS:,}. Shorten the study, or run it with "
                    f"`{command('serve_study')}`."
                )
            # Each is packed, since JATOS unpacks the archive and sends its files as they are.
            screens_json = to_json(script.participant_script(design.study, trials, pictures))
            yield f"trials/{number}.bin", gzip.compress(screens_json, 6, mtime=0)
            progress(count / len(numbers))
