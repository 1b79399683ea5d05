"""Compatibility with scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from motley import Motley


def list_expected_failures(estimator):
    reasons = {
        None: "sample_weight holds survey weights, which change estimates but not the "
        "sample size. Repeated rows add evidence, so another k may be selected.",
        "k-prototypes": "The random initialization depends on the scale of the weights, "
        "so it may reach another local optimum. KMeans fails this check too.",
    }
    reason = reasons.get(estimator.method)
    return {"check_sample_weight_equivalence_on_dense_data": reason} if reason else {}


@parametrize_with_checks(
    [Motley(), Motley(2, method="gower"), Motley(2, method="k-prototypes")],
    expected_failed_checks=list_expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_clone_keeps_parameters_and_drops_fit(frame):
    model = Motley((2, 4), column_weights={"color": 2}, random_state=3).fit(frame)
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    assert copy.get_params()["n_clusters"] == (2, 4)
    with pytest.raises(NotFittedError):
        _ = copy.verdict_


def test_pipeline_passes_weights(frame, expected_labels):
    pipeline = make_pipeline(SimpleImputer(), Motley(3))
    weights = [0] + [1] * (len(frame) - 1)
    labels = pipeline.fit_predict(
        frame[["height", "width"]], motley__sample_weight=weights
    )
    assert labels.tolist() == [-1, *expected_labels[1:]]


def test_grid_search_finds_planted_cluster_count(frame, expected_labels):
    search = GridSearchCV(
        Motley(method="k-prototypes"),
        {"n_clusters": [2, 3, 5]},
        scoring="adjusted_rand_score",
        cv=KFold(3, shuffle=True, random_state=0),
    )
    assert search.fit(frame, expected_labels).best_params_ == {"n_clusters": 3}


@pytest.mark.parametrize("method", [None, "gower"])
def test_pickle_keeps_every_result(penguins, method):
    model = Motley(method=method).fit(penguins)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model))))
    assert copy.predict(penguins).equals(model.labels_)
    assert copy.predict_proba(penguins).equals(model.predict_proba(penguins))
    assert (copy.verdict_, copy.cluster_names_) == (
        model.verdict_,
        model.cluster_names_,
    )
    for name in ["clusters_", "profiles_", "alternatives_", "columns_"]:
        pd.testing.assert_frame_equal(getattr(copy, name), getattr(model, name))


def test_integer_weights_act_as_repeated_rows(penguins):
    weights = np.where(penguins["species"] == "Chinstrap", 9, 1)
    repeated = penguins.loc[penguins.index.repeat(weights)]
    estimator = Motley(3, method="k-prototypes", ignore=["species"])
    expected = clone(estimator).fit(repeated).predict(penguins)
    labels = estimator.fit_predict(penguins, sample_weight=weights)
    assert adjusted_rand_score(labels, expected) == 1
    assert adjusted_rand_score(estimator.fit_predict(penguins), expected) < 0.9
