"""The fitted attributes, predictions, comparison and notebook display."""

import runpy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from motley import Motley, compare, gower_distances
from support import SAMPLES, generate_table


class HtmlContents(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.text += text


def test_default_fit_recovers_planted_clusters(model, expected_labels):
    assert model.labels_.tolist() == expected_labels
    assert (model.n_clusters_, model.verdict_) == (3, "clear")
    assert len(set(model.cluster_names_)) == 3
    assert model.clusters_["size"].tolist() == [90, 60, 30]
    assert model.clusters_["tag"].tolist() == ["1", "2", "3"]
    assert model.summary_["p_value"] < 0.05


def test_noise_has_no_clusters():
    noise = np.random.default_rng(0).normal(size=(300, 4))
    assert Motley().fit(noise).verdict_ == "none"


def test_profiles_match_pandas(model, frame):
    by_cluster = frame.groupby(model.labels_)
    medians = [*by_cluster["height"].median(), frame["height"].median()]
    assert model.profiles_.loc["height", "median"].tolist() == pytest.approx(
        medians, abs=0.1
    )
    is_red = frame["color"] == "red"
    shares = [*is_red.groupby(model.labels_).mean(), is_red.mean()]
    assert model.profiles_.loc["color", "share of red"].tolist() == pytest.approx(
        shares
    )


def test_results_keep_index_and_mark_empty_rows(frame, expected_labels):
    frame.index = pd.Index([f"row {row // 2}" for row in range(len(frame))])
    frame.iloc[0] = None
    model = Motley(3).fit(frame)
    expected = pd.Series([-1, *expected_labels[1:]], frame.index, name="cluster")
    pd.testing.assert_series_equal(model.labels_, expected)
    pd.testing.assert_series_equal(model.predict(frame), expected)
    probabilities = model.predict_proba(frame)
    assert probabilities.index.equals(frame.index)
    assert probabilities.iloc[0].isna().all()
    assert probabilities.iloc[1:].idxmax(axis=1).tolist() == expected_labels[1:]
    assert probabilities.iloc[1:].sum(axis=1).to_numpy() == pytest.approx(1)


def test_predict_matches_columns_by_name(model):
    new_rows, expected = generate_table((5, 5, 5), seed=1)
    new_rows = new_rows.assign(extra=1)[["extra", "color", "width", "height"]]
    assert model.predict(new_rows).tolist() == expected.tolist()
    assert model.predict(new_rows.tail(1)).tolist() == [2]


def test_predict_matches_array_by_position(model, frame, expected_labels):
    assert model.predict(frame.to_numpy()).tolist() == expected_labels


def test_predict_warns_of_unseen_level(model, frame):
    with pytest.warns(UserWarning, match="violet"):
        assert model.predict(frame.head(1).assign(color="violet")).tolist() == [0]


def test_alternatives_can_be_selected():
    random = np.random.default_rng(0)
    partitions = random.integers(2, size=(2, 600))
    frame = pd.DataFrame(
        {
            f"{prefix}{index}": distance * labels + random.normal(size=600)
            for prefix, distance, labels in zip("ab", [6, 5], partitions, strict=True)
            for index in range(3)
        }
    )
    model = Motley(2).fit(frame)
    assert model.alternatives_.index[:2].tolist() == ["recommended", "alternative-2"]
    labels = model.alternative_labels_["alternative-2"]
    assert max(adjusted_rand_score(labels, known) for known in partitions) > 0.95
    assert adjusted_rand_score(labels, model.labels_) < 0.1
    selected_labels = Motley(2, method="alternative-2").fit_predict(frame)
    assert selected_labels.tolist() == labels.tolist()


def test_aggregated_rows_are_indexed_by_entity():
    orders = pd.read_csv(SAMPLES / "invented-orders.csv")
    entity = next(name for name in orders if "customer" in name.lower())
    model = Motley(3, settings={"per": entity}).fit(orders)
    assert sorted(model.labels_.index) == sorted(orders[entity].dropna().unique())
    assert model.predict(orders).equals(model.labels_)


def test_compare_scores_match_scikit_learn(penguins):
    complete_rows = penguins.dropna()
    species = complete_rows.pop("species")
    scores = compare(complete_rows, 3, labels=species, plain=True)
    assert len(scores) == 15
    assert scores.index[0] == "recommended"
    for method in ["gower", "famd"]:
        labels = Motley(3, method=method, plain=True).fit_predict(complete_rows)
        silhouette = silhouette_score(
            gower_distances(complete_rows), labels, metric="precomputed"
        )
        assert scores.loc[method, ["ari", "silhouette"]].tolist() == pytest.approx(
            [adjusted_rand_score(species, labels), silhouette], abs=1e-4
        )


def test_compare_accepts_name_of_class_column(penguins):
    by_name = compare(penguins, 3, labels="species", methods=["gower", "one-hot"])
    species = penguins.pop("species")
    by_value = compare(penguins, 3, labels=species, methods=["gower", "one-hot"])
    assert by_name["ari"].to_dict() == by_value["ari"].to_dict()
    assert list(by_name.index) == ["gower", "one-hot"]
    assert "ari" not in compare(penguins, 3, methods=["gower"])


def test_notebook_shows_cards_and_map(model):
    contents = HtmlContents(model._repr_mimebundle_()["text/html"])
    assert [contents.tags.count(tag) for tag in ["h1", "article", "svg"]] == [1, 3, 1]
    assert all(name in contents.text for name in model.cluster_names_)
    assert "article" not in HtmlContents(Motley()._repr_html_()).tags


def test_notebook_shows_markup_as_text(frame):
    frame["color"] = "<img src=x>" + frame["color"]
    frame = frame.rename(columns={"height": "<script>a</script>"})
    contents = HtmlContents(Motley().fit(frame)._repr_html_())
    assert not {"img", "script"} & set(contents.tags)
    assert "<img src=x>red" in contents.text
    assert "<script>a</script>" in contents.text


def test_example_compares_eight_methods():
    example = runpy.run_path(Path(__file__).parents[1] / "examples/compare_methods.py")
    assert len(example["scores"]) == 8
    assert example["scores"]["ari"].notna().all()
    assert adjusted_rand_score(example["species"], example["model"].labels_) > 0.9
