"""The check of a study's texts, on a made-up computer whose fonts each test chooses."""

import os
import shutil
import subprocess
import sys

import pytest
import tomlkit
import uharfbuzz as hb
from messages import mentions

from optseg import OptsegError
from optseg.experiment.runners import text_images, typefaces
from optseg.experiment.runners.fonts import check_fonts
from optseg.experiment.study import load_study

HINDI = "किताब"


@pytest.fixture
def computer(tmp_path, monkeypatch):
    """Has matplotlib's DejaVu Sans, and the font files that the test installs."""
    real = {path.name: path for path in typefaces._font_files()}
    (folder := tmp_path / "Zoë's fonts").mkdir()
    monkeypatch.setattr(typefaces, "font_folders", lambda: [folder])

    def install(*names):
        for name in names:
            shutil.copy(real.get(name) or pytest.skip(f"needs the font {name}"), folder)
        for remembering in (
            typefaces.installed_families,
            typefaces._families_listing,
            text_images.draw_text,
        ):
            remembering.cache_clear()
        return folder

    install()
    yield install
    install()


@pytest.fixture
def study_with(small_study):
    folder = small_study(font='"DejaVu Sans"')

    def study_with(changes):
        settings = tomlkit.parse((folder / "study.toml").read_text("utf-8"))
        for place, value in changes.items():
            *outer, last = (int(step) if step.isdigit() else step for step in place.split("."))
            part = settings
            for step in outer:
                part = part[step]
            part[last] = value
        (folder / "study.toml").write_text(tomlkit.dumps(settings), "utf-8")
        return load_study(folder)

    return study_with


def test_a_font_that_has_everything_needs_no_note(computer, study_with):
    study = study_with({"window.font": "dejavu sans", "texts.consent": "שָׁלוֹם\r\n\tسلام ẹ\u0301"})
    assert check_fonts(study) == []


def test_an_absent_font_has_a_stand_in_and_the_design_is_the_same(computer, study_with):
    before, study = study_with({}), study_with({"window.font": "Arial"})
    (note,) = check_fonts(study)
    assert mentions(note, '"Arial"', "not on", '"DejaVu Sans"')
    assert study.fingerprint == before.fingerprint
    (note,) = check_fonts(study_with({"window.font": "DejaVu Snas"}))
    assert note.endswith('Did you mean "DejaVu Sans"?')


SIMPLE = "consent agree decline declined skip next practice start pause thanks attention".split()
OF_TASK = "instructions question low high".split()


@pytest.mark.parametrize(
    ("place", "name"),
    [
        ("practice_items.0", f'the practice item "{HINDI}"'),
        ("texts.check_words.3", f'the check word "{HINDI}"'),
        ("questions.0.text", 'the question "age"'),
        ("questions.1.options.2", f'the option "{HINDI}" of the question "gender"'),
        *[(f"attributes.1.{p}", f'"{p}" of the attribute "bad"') for p in ["label", *OF_TASK[1:]]],
        *[(f"texts.{part}",) * 2 for part in SIMPLE],
        *[(f"texts.best-worst.{part}",) * 2 for part in OF_TASK],
    ],
)
def test_every_text_is_checked(computer, study_with, place, name):
    with pytest.raises(OptsegError, match="cannot draw 1 text") as refusal:
        check_fonts(study_with({place: HINDI}))
    assert f"{name} holds क U+0915 (devanagari letter ka), U+093F" in str(refusal.value)
    assert "No installed font" in str(refusal.value)


def test_items_are_checked_unless_they_are_pictures(computer, study_with, tmp_path):
    words = [HINDI + str(n) for n in range(8)]
    study = study_with({})
    vars(study)["items"] = {"words": words}
    with pytest.raises(OptsegError, match=f'(?s)8 texts.*the item "{HINDI}0" holds.*and 3 more'):
        check_fonts(study)
    vars(study)["_picture_files_and_hash"] = dict.fromkeys(words, tmp_path), ""
    assert check_fonts(study) == []


def test_names_that_are_never_shown_are_not_checked(computer, study_with):
    assert check_fonts(study_with({"attributes.0.name": HINDI})) == []


def test_the_note_names_the_font_that_the_window_will_use(computer, study_with):
    computer("NotoSansDevanagari-Regular.ttf")
    study = study_with({"texts.best-worst.check": f"{{best}} {HINDI} {{worst}}"})
    (note,) = check_fonts(study)
    assert 'drawn in "Noto Sans Devanagari". They are in texts.best-worst.check.' in note
    usual, chosen = (
        text_images.draw_text(HINDI, font, 40, 300, 80).ink
        for font in ("DejaVu Sans", "Noto Sans Devanagari")
    )
    assert usual == chosen


def test_a_font_that_has_all_the_characters_is_offered(computer, study_with):
    computer("NotoSans-Regular.ttf")
    notes = check_fonts(study_with({"window.font": "Noto Sans", "texts.next": "הבא"}))
    assert notes[-1].endswith('font="DejaVu Sans")')
    assert check_fonts(study_with({"window.font": "DejaVu Sans"})) == []


def test_a_private_sign_is_never_taken_from_another_font_unasked(computer, study_with):
    computer("NotoSans-Regular.ttf")
    with pytest.raises(OptsegError, match='(?s)texts.next holds U.EF00.*font="DejaVu Sans"'):
        check_fonts(study_with({"window.font": "Noto Sans", "texts.next": "\uef00"}))


def test_a_control_code_is_explained(computer, study_with):
    with pytest.raises(OptsegError, match=r'(?s)"don\?t" holds U.0092.*wrong encoding'):
        check_fonts(study_with({"practice_items.0": "don\x92t"}))


@pytest.mark.parametrize("table", [b"GSUB", b"glyf"], ids=["no joining rules", "no outlines"])
def test_a_font_that_only_lists_the_letters_will_not_do(computer, study_with, table):
    (path,) = computer("NotoSansDevanagari-Regular.ttf").iterdir()
    path.write_bytes(path.read_bytes().replace(table, table[:3] + b"z", 1))
    assert 0x915 in hb.Face(path.read_bytes()).unicodes
    with pytest.raises(OptsegError, match="texts.next holds"):
        check_fonts(study_with({"texts.next": HINDI}))


def test_damaged_font_files_are_passed_over(computer, study_with):
    for name, content in {"empty.ttf": b"", "text.otf": b"no font", "cut.ttc": b"ttcf\0"}.items():
        (computer() / name).write_bytes(content)
    assert check_fonts(study_with({})) == []


def test_fonts_are_sought_where_windows_and_macos_keep_them(monkeypatch, tmp_path):
    monkeypatch.setenv("WINDIR", str(tmp_path / "Windows"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        windows = typefaces.font_folders()
        patch.setattr(sys, "platform", "darwin")
        mac = [folder.as_posix() for folder in typefaces.font_folders()]
    assert windows == [tmp_path / "Windows/Fonts", tmp_path / "Local/Microsoft/Windows/Fonts"]
    assert {"/System/Library/Fonts", "/Library/Fonts"} < set(mac)


@pytest.mark.slow
def test_the_check_needs_neither_psychopy_nor_a_display(study_with):
    script = (
        "import sys; sys.modules.update(psychopy=None, pyglet=None)\n"
        "from optseg.experiment import study\n"
        "from optseg.experiment.runners import fonts\n"
        "print(fonts.check_fonts(study.load_study(sys.argv[1])))"
    )
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-c", script, study_with({}).folder]
    assert subprocess.check_output(command, env=env, text=True).strip() == "[]"
