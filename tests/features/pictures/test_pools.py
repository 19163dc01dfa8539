import shutil
import time

import numpy as np
import pandas as pd
import pytest
from messages import facts
from PIL import Image

import optseg
from optseg import OptsegError, make_lists
from optseg.features.pictures.batch import map_in_threads
from optseg.features.pictures.copies import names_for_copies
from optseg.models.vectors import load_vectors


@pytest.mark.slow
def test_a_result_works_once_it_is_moved_and_the_pictures_are_gone(photos, run, tmp_path):
    (photos / "dogs/broken.jpg").write_text("no")
    (photos / "dogs/phone.heic").write_text("no")
    (photos / "dogs/._0.png").write_text("no")
    code, printed = run("lists photos --size 6 --match luminance,color,category --seed 1 --out l")
    assert code == 0 and "dogs/broken.jpg is damaged" in printed and "phone.heic" in printed
    assert "broken.jpg is damaged" in (tmp_path / "l/left_out.csv").read_text("utf-8")
    assert "same lists" in run("lists --recipe l/recipe.toml --out again")[1]
    items = pd.read_csv("l/items.csv")
    assert pd.crosstab(items["list"], items["category"]).std().max() == 0 and "colour_b" in items
    assert run(["lists", "--from", "l", "--replace", items["picture"][0], "--out", "m"])[0] == 0
    originals = {
        name: (photos / name).read_bytes() for name in pd.read_csv("m/items.csv")["picture"]
    }
    shutil.rmtree(photos)
    moved = (tmp_path / "m").rename(tmp_path / "elsewhere")
    shown = pd.concat(map(pd.read_excel, moved.glob("conditions/*.xlsx")))["picture"]
    assert {(moved / "conditions" / name).read_bytes() for name in shown} == set(originals.values())
    assert len(list(moved.rglob("*.png"))) == 12
    assert (moved / "report.html").read_text("utf-8").count("data:image/webp") == 12
    assert run("check elsewhere --match entropy --out checked")[0] == 0
    assert run("lists elsewhere --match entropy --out split")[0] == 0
    assert run("study new study --items elsewhere")[0] == 0
    assert run("study simulate study --participants 3")[0] == 0
    assert set(optseg.score("study/simulated").table["item"]) == set(originals)
    assert "is gone" in run("lists --recipe elsewhere --out third")[1]


@pytest.mark.slow
def test_a_table_of_paths_keeps_its_norms_and_its_fillers(photos, run, tmp_path):
    files = sorted(photos.rglob("*.png"))
    (tmp_path / "tables").mkdir()
    paths = [f"..\\photos\\{file.parent.name}\\{file.name}" for file in files]
    paths[:2] = "", str(files[1])
    table = pd.DataFrame({"name": [f"n{n}" for n in range(24)], "file": paths, "beauty": range(24)})
    table.to_excel(tmp_path / "tables/pool.xlsx", index=False)
    code, printed = run("lists tables/pool.xlsx --match beauty,contrast --out l")
    assert code == 0 and "no picture to measure: n0" in printed
    shown = pd.concat(map(pd.read_excel, tmp_path.glob("l/conditions/*.xlsx"))).set_index("name")
    assert len(shown) == 24 and pd.isna(shown.at["n0", "file"])
    for number in range(1, 24):
        copy = tmp_path / "l/conditions" / shown.at[f"n{number}", "file"]
        assert copy.read_bytes() == files[number].read_bytes() and ".." not in copy.parts


def test_a_path_names_its_picture_with_either_slash_and_from_any_folder(photos, tmp_path):
    seen = pd.DataFrame(
        {"file": ["dogs\\0.png", "C:\\lab\\photos\\dogs\\2.PNG", "4.png", "cats/6.png"]}
    )
    norms = pd.DataFrame({"file": [f"dogs\\{n}.png" for n in range(0, 24, 2)], "rating": range(12)})
    lists = make_lists(photos, exclude=seen, norms=norms, where="rating=0..", match="rating")
    assert sorted(lists.items["rating"]) == list(range(3, 12))


@pytest.mark.slow
def test_overwriting_spares_the_users_own_pictures_and_the_pool(photos, run, tmp_path):
    run("lists photos --size 6 --match luminance --out l")
    own = shutil.copy(photos / "dogs/0.png", tmp_path / "l/conditions/pictures/fixation.png")
    assert run("lists photos --size 3 --match luminance --out l --overwrite")[0] == 0
    assert "run's inputs" in run("lists l --size 2 --match luminance --out l --overwrite")[1]
    assert own.exists() and len(list(tmp_path.glob("l/**/*.png"))) == 7


def test_an_annotated_folder_is_a_pool_wherever_it_is_saved(photos, run):
    assert run("annotate photos --add area --out deep/down/t.csv")[0] == 0
    assert run("check deep/down/t.csv --match luminance --out c")[0] == 0


@pytest.mark.slow
def test_what_psychopy_would_show_wrongly_is_converted(photos, tmp_path):
    Image.fromarray(np.full((4, 4), 128 * 257, np.uint16)).save(photos / "deep.tif")
    lists = make_lists(photos, match="luminance", seed=1)
    assert "deep.tif" in lists.notes[-1]
    copy = Image.open(lists.save(tmp_path / "l") / "conditions/pictures/deep.tif.png")
    assert copy.getpixel((0, 0)) == (128, 128, 128, 255)


@pytest.mark.slow
def test_results_within_the_folder_are_not_more_pictures(photos):
    make_lists(photos, match="luminance").save(photos / "lists")
    assert len(make_lists(photos, match="luminance").items) == 24


def test_refusals(photos, tmp_path):
    with pytest.raises(OptsegError, match="file names"):
        make_lists(photos, match="letters")
    with pytest.raises(OptsegError, match="needs pictures"):
        make_lists(["cat", "dog"], match="luminance")
    with pytest.raises(OptsegError, match=facts("none", "pictures", "a.png")):
        make_lists(["a.png", "b.png"], match="luminance")
    with pytest.raises(OptsegError, match=facts("none", "pictures")):
        optseg.new_study(tmp_path / "study", items=[f"{n}.png" for n in range(8)])
    study = optseg.new_study(tmp_path / "study", items=photos)
    (study / "pictures/dogs/2.png").unlink()
    with pytest.raises(OptsegError, match="2.png does not exist"):
        optseg.study_status(study)


def test_synset_folders_are_shown_in_words(photos, wordnet):
    (photos / "dogs").rename(photos / "n01440764")
    (photos / "café s").rename(photos / "n02012849")
    shutil.copytree(photos / "n02012849", photos / "n03126707")
    found = set(optseg.annotate(photos, "area")["category"])
    assert found == {"tench", "crane (n02012849)", "crane (n03126707)"}


def test_real_cut_outs_match(data):
    lists = make_lists(data / "images", n_lists=4, match="luminance,contrast,colour", seed=1)
    assert len(lists.items) == 296
    assert (lists.balance[["mean_gap", "sd_gap", "ks_gap"]].max() <= [0.01, 0.02, 0.085]).all()


def test_a_resnet_gives_its_pooled_features_and_knows_categories(data, hub, photos):
    from transformers import AutoImageProcessor, AutoModel

    name, file = hub("microsoft/resnet-50"), photos / "dogs/0.png"
    inputs = AutoImageProcessor.from_pretrained(name)(Image.open(file), return_tensors="pt")
    pooled = AutoModel.from_pretrained(name)(**inputs).pooler_output.flatten().detach()
    vectors = load_vectors(name)
    np.testing.assert_allclose(vectors.embed([str(file)])[0, 0], pooled, atol=1e-4)

    index = pd.read_csv(data / "images_index.csv")
    index = index[index["category"].isin(["animals", "food"])].groupby("category").head(10)
    index["file"] = [str(data / "images" / file) for file in index["file"]]
    units = vectors.unit_vectors(list(index["file"]))
    nearest = (units @ units.T - np.eye(20)).argmax(axis=1)
    assert np.mean(index["category"].to_numpy()[nearest] == index["category"]) >= 0.8
    lists = make_lists(index, vectors=name, effort=0.2, seed=1)
    assert lists.balance["difference"].item() < 0.02


@pytest.mark.filterwarnings("error")
def test_cancelling_stops_the_threads():
    def stop(task, share):
        if share:
            raise optseg.Cancelled

    done = []
    with pytest.raises(optseg.Cancelled), optseg.listening(stop):
        map_in_threads("Waiting", lambda n: (time.sleep(0.01), done.append(n)), range(1000))
    time.sleep(0.1)
    count = len(done)
    time.sleep(0.1)
    assert len(done) == count < 1000


def test_copies_spell_each_folder_in_one_way(photos):
    names = ["IMG\\Dogs\\A.PNG", "img/dogs/b.png", "img/Cats/c.png", "img/dogs/a.png"]
    assert names_for_copies(names, sorted(photos.rglob("*.png"))[:4]) == [
        "pictures/IMG/Dogs/A.PNG",
        "pictures/IMG/Dogs/b.png",
        "pictures/IMG/Cats/c.png",
        "pictures/IMG/Dogs/a_.png",
    ]
