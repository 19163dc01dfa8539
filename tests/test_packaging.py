import os
import shutil
import subprocess
import sys
import zipfile


def test_the_wheel_works_outside_the_checkout(root, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "__pycache__"))
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(tmp_path)]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {p.name.split("-")[0] for p in (tmp_path / "site").iterdir()} == {"optseg"}
    program = (
        "import optseg; print(optseg.__file__)\n"
        "optseg.make_lists(size=5, match='arousal', method='random').save('out')"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=env)
    assert b"site" in printed and "Warriner" in (tmp_path / "out/report.html").read_text("utf-8")
