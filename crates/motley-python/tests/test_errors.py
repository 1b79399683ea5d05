"""Invalid input, interruption and concurrency."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from motley import Motley, compare

SLOW_FIT_SCRIPT = """
import signal
import numpy as np
from motley import Motley
# A background job inherits an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
table = np.random.default_rng(0).normal(size=(9000, 10))
model = Motley(3, method="umap-mixed", method_params={"epochs": 2000})
try:
    print("started", flush=True)
    model.fit(table)
except KeyboardInterrupt:
    print("interrupted", hasattr(model, "labels_"), flush=True)
    print(Motley(2, method="gower").fit_predict([[0.5], [0.6], [9.5]]), flush=True)
"""


@pytest.mark.parametrize(
    ("parameters", "error_type", "pattern"),
    [
        ({"n_clusters": 0}, ValueError, "n_clusters.*0"),
        ({"n_clusters": 2.5}, TypeError, "n_clusters.*2.5"),
        ({"n_clusters": (5, 2)}, ValueError, r"n_clusters.*\(5, 2\)"),
        ({"n_clusters": 500}, ValueError, "500"),
        ({"method": "gover"}, ValueError, "gover.*gower"),
        ({"random_state": -1}, ValueError, "random_state.*-1"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"ignore": ["depth"]}, ValueError, "depth"),
        ({"columns": []}, ValueError, "columns"),
        ({"column_types": {"color": "number"}}, ValueError, "color.*green"),
        ({"column_types": {"color": "nominal"}}, ValueError, "color.*nominal"),
        ({"column_weights": {"width": -1}}, ValueError, "width"),
        ({"column_weights": {"width": "a"}}, TypeError, "width.*'a'"),
        ({"min_cluster_size": 0.9}, ValueError, "min_cluster_size.*90%"),
        ({"method_params": {"gama": 1}}, ValueError, "gama"),
        ({"settings": {"filter": []}}, ValueError, "filter"),
        ({"settings": "absent.json"}, FileNotFoundError, "absent.json"),
    ],
)
def test_invalid_parameter_is_named(frame, parameters, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        Motley(**parameters).fit(frame)


@pytest.mark.parametrize(
    ("table", "error_type", "pattern"),
    [
        (pd.DataFrame({"cost": [1, -np.inf, 3]}), ValueError, "cost.*-inf"),
        (pl.DataFrame({"cost": [1.0, np.inf, 3.0]}), ValueError, "cost.*inf"),
        (pd.DataFrame({"cost": [1, {"a": 2}, 3]}), TypeError, "cost.*{'a': 2}"),
        (pd.DataFrame({"cost": [1j, 2j]}), TypeError, "cost"),
        (pa.table({"cost": [{}, {}]}), TypeError, "cost"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), ValueError, "'a'"),
        (pd.DataFrame({"cost": [1]}), ValueError, r"\(1, 1\)"),
        (pd.DataFrame(), ValueError, r"\(0, 0\)"),
        (pd.DataFrame({"cost": [None] * 5}), ValueError, "."),
        (pd.DataFrame({"cost": [1.5] * 5}), ValueError, "."),
        (pd.Series([1, 2, 3]), TypeError, "Series"),
        (pl.LazyFrame({"cost": [1, 2]}), TypeError, "LazyFrame"),
        ("table.csv", TypeError, "str"),
        (None, TypeError, "NoneType"),
    ],
)
def test_invalid_table_is_described(table, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        Motley().fit(table)


def test_invalid_weights_and_classes_are_described(frame):
    with pytest.raises(ValueError, match="sample_weight.*-2.0 at position 179"):
        Motley().fit(frame, sample_weight=[1] * 179 + [-2])
    with pytest.raises(ValueError, match=r"labels.*\(2,\).*\(180,\)"):
        compare(frame, labels=[0, 1])


def test_predict_names_missing_column_and_invalid_value(model, frame):
    with pytest.raises(ValueError, match="width"):
        model.predict(frame.drop(columns="width"))
    with pytest.raises(ValueError, match="width.*wide"):
        model.predict(frame.assign(width="wide"))


def test_failed_fit_keeps_earlier_results(model, frame, expected_labels):
    with pytest.raises(ValueError, match="500"):
        model.set_params(n_clusters=500).fit(frame)
    assert model.predict(frame).tolist() == model.labels_.tolist() == expected_labels


def test_ctrl_c_interrupts_fit():
    command = [sys.executable, "-c", SLOW_FIT_SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "started\n"
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        start = time.monotonic()
        assert process.stdout.readline() == "interrupted False\n"
        assert time.monotonic() - start < 1
        assert process.stdout.read() == "[0 0 1]\n"
    assert process.returncode == 0


def test_fit_releases_gil():
    table = np.random.default_rng(0).normal(size=(4000, 10))
    thread = threading.Thread(target=Motley(3, method="umap-mixed").fit, args=[table])
    times = [time.monotonic()]
    thread.start()
    while thread.is_alive():
        time.sleep(0.001)
        times.append(time.monotonic())
    assert np.diff(times).max() < 0.5 * (times[-1] - times[0])


def test_threads_can_share_estimator(frame, expected_labels):
    model = Motley(3, method="k-prototypes").fit(frame)

    def read_results(_):
        return model.predict(frame).tolist(), model.clusters_["size"].tolist()

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(read_results, range(8), timeout=60))
    assert results == [(expected_labels, [90, 60, 30])] * 8
