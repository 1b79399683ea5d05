"""Agreement with the command line, whose files are those of the page."""

import zipfile

import pandas as pd
import pytest

from motley import Motley
from support import REPOSITORY, SAMPLES, SHARED, needs_shared, read_labels, run_cli

PENGUINS = SAMPLES / "penguins.csv"


def assert_labels_match_cli(path, tmp_path, parameters, flags):
    run_cli("cluster", path, "--out", tmp_path / "out.csv", *flags.split())
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    labels = Motley(**parameters).fit_predict(frame)
    assert labels.tolist() == read_labels(tmp_path / "out.csv")


@pytest.mark.parametrize(
    "path",
    [
        PENGUINS,
        *(
            SAMPLES / f"invented-{name}.csv"
            for name in ["customers", "patients", "survey", "trial"]
        ),
        REPOSITORY / "tests/cases/faults/pandas-types.parquet",
        *(
            pytest.param(SHARED / f"data/article/{name}.csv", marks=needs_shared)
            for name in ["bank", "fifa", "heart"]
        ),
    ],
    ids=lambda path: path.name,
)
def test_default_labels_match_cli(path, tmp_path):
    assert_labels_match_cli(path, tmp_path, {}, "")


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ({"method": "louvain"}, "--method louvain"),
        ({"method": "latent-class"}, "--method latent-class"),
        ({"method": "umap-mixed", "random_state": 7}, "--method umap-mixed --seed 7"),
        (
            {"n_clusters": 4, "method": "k-prototypes", "method_params": {"gamma": 3}},
            "--k 4 --method k-prototypes --gamma 3",
        ),
        ({"n_clusters": (4, 6), "plain": True, "n_jobs": 1}, "--k 4..6 --plain"),
        ({"columns": ["island", "sex"]}, "--only island,sex"),
        (
            {"target": "sex", "ignore": ["species"], "min_cluster_size": 0.2},
            "--target sex --ignore species --smallest 20%",
        ),
        (
            {"column_types": {"year": "category"}, "column_weights": {"year": 9}},
            "--type year=category --weight year=9",
        ),
        ({"settings": {"row_weights": "year"}}, "--row-weights year"),
    ],
)
def test_parameters_match_flags(parameters, flags, tmp_path):
    assert_labels_match_cli(PENGUINS, tmp_path, parameters, flags)


def test_cli_reads_exported_model_and_project(penguins, tmp_path):
    model = Motley(4).fit(penguins, sample_weight=penguins.index % 3 + 1)
    model.export(tmp_path / "model.json")
    model.export(tmp_path / "project.json", "project", with_table=True)
    run_cli("assign", tmp_path / "model.json", PENGUINS, "--out", tmp_path / "a.csv")
    run_cli(
        "cluster", "--project", tmp_path / "project.json", "--out", tmp_path / "b.csv"
    )
    assert read_labels(tmp_path / "a.csv") == model.labels_.tolist()
    assert read_labels(tmp_path / "b.csv") == model.labels_.tolist()


def test_load_reads_files_of_cli(penguins, tmp_path):
    out, model, project, settings = (
        tmp_path / name for name in ["out.csv", "m.json", "p.json", "s.json"]
    )
    run_cli(
        *("cluster", PENGUINS, "--k", 4, "--rename", "2=Mine", "--out", out),
        *("--save", model, "--save-project", project, "--with-table"),
        *("--save-settings", settings),
    )
    expected = read_labels(out)
    assert Motley.load(model).predict(penguins).tolist() == expected
    for estimator in [
        Motley.load(project),
        Motley.load(project, penguins),
        Motley.load(model, penguins),
        Motley(settings=settings).fit(penguins),
    ]:
        assert estimator.labels_.tolist() == expected
        assert estimator.cluster_names_[1] == estimator.clusters_["name"][1] == "Mine"


def test_loaded_model_keeps_labels_of_absent_clusters(model, frame, tmp_path):
    model.export(tmp_path / "model.json")
    loaded_model = Motley.load(tmp_path / "model.json", frame.tail(90))
    assert loaded_model.labels_.tolist() == [1] * 60 + [2] * 30
    assert loaded_model.clusters_["size"].to_dict() == {1: 60, 2: 30}
    assert list(loaded_model.profiles_.columns) == [1, 2, "all"]


def test_model_without_table_has_no_profiles(model, tmp_path):
    model.export(tmp_path / "first.json")
    loaded_model = Motley.load(tmp_path / "first.json")
    assert loaded_model.cluster_names_ == model.cluster_names_
    with pytest.raises(ValueError, match="without a table"):
        _ = loaded_model.profiles_
    loaded_model.export(tmp_path / "second.json")
    assert (tmp_path / "second.json").read_text() == (
        tmp_path / "first.json"
    ).read_text()
    with pytest.raises(ValueError, match="model"):
        Motley.load(PENGUINS)


def read_contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("name", "arguments", "flags"),
    [
        ("a.csv", {}, "--out"),
        (
            "a.tsv",
            {"include": ["names", "coordinates", "probabilities", "alternatives"]},
            "--names --coordinates --probabilities --alternatives --out",
        ),
        ("a.xlsx", {}, "--out"),
        ("a.xlsx", {"format": "by-group"}, "--by-group"),
        ("a.xlsx", {"format": "crosstab"}, "--crosstab"),
        ("a.xlsx", {"format": "typing-tool"}, "--typing-tool"),
        ("a.json", {"format": "typing-model"}, "--typing-model"),
        ("a.pptx", {"title": "Shapes"}, "--title Shapes --deck"),
        ("a.json", {}, "--save"),
        ("a.json", {"format": "settings"}, "--save-settings"),
        ("a.json", {"format": "project"}, "--save-project"),
        ("a.sql", {"dialect": "sqlite"}, "--sqlite --sql"),
        ("a.sql", {"format": "rules"}, "--rules"),
    ],
)
def test_export_equals_file_of_cli(model, frame, tmp_path, name, arguments, flags):
    frame.to_parquet(tmp_path / "table.parquet")
    expected_path = tmp_path / f"cli-{name}"
    run_cli("cluster", tmp_path / "table.parquet", *flags.split(), expected_path)
    model.export(tmp_path / name, **arguments)
    assert read_contents(tmp_path / name) == read_contents(expected_path)


def test_report_and_pictures_are_written(model, tmp_path):
    model.export(tmp_path / "report.html", title="Shapes")
    model.export(tmp_path / "pictures", "pictures")
    assert "<title>Shapes</title>" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "pictures/groups.png").read_bytes().startswith(b"\x89PNG")


def test_export_options_do_not_persist(model, frame, tmp_path):
    model.export(tmp_path / "out.csv", include=["names"])
    model.export(tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")) == [*frame, "cluster"]


def test_invalid_export_writes_nothing(model, tmp_path):
    with pytest.raises(ValueError, match="out.pdf"):
        model.export(tmp_path / "out.pdf")
    with pytest.raises(ValueError, match="xlsx.*deck"):
        model.export(tmp_path / "out.xlsx", "deck")
    with pytest.raises(ValueError, match="include.*colors"):
        model.export(tmp_path / "out.csv", include=["colors"])
    with pytest.raises(FileNotFoundError, match="absent"):
        model.export(tmp_path / "absent/out.csv")
    assert not list(tmp_path.iterdir())
