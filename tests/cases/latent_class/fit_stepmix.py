"""Writes two invented tables, and the maximum likelihood fits that StepMix finds for them.

Run it in this directory, with the packages numpy, pandas and stepmix.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from stepmix.stepmix import StepMix

ROW_COUNT = 600
MAX_CLASS_COUNT = 3
COMPARED_ROW_COUNT = 20


def fit_reference(
    table: pd.DataFrame, measurement: str, class_count: int
) -> dict[str, Any]:
    """Returns the statistics of the best of many starts, and each first row's highest posterior."""
    model = StepMix(
        n_components=class_count,
        measurement=measurement,
        n_init=20,
        abs_tol=1e-12,
        max_iter=10_000,
        random_state=0,
        progress_bar=0,
    ).fit(table)
    return {
        "log_likelihood": model.score(table) * len(table),
        "parameter_count": model.n_parameters,
        "aic": model.aic(table),
        "bic": model.bic(table),
        "entropy": model.relative_entropy(table) if class_count > 1 else None,
        "posteriors": model.predict_proba(table)
        .max(axis=1)[:COMPARED_ROW_COUNT]
        .tolist(),
    }


def main() -> None:
    rng = np.random.default_rng(0)
    classes = rng.choice(3, size=ROW_COUNT, p=[0.5, 0.3, 0.2])
    probabilities = rng.choice([0.15, 0.85], size=(3, 7))[classes]
    items = (rng.random(probabilities.shape) < probabilities).astype(float)
    items[rng.random(items.shape) < 0.03] = np.nan
    means = np.array([[10, 50, 0, 7], [13, 40, 1, 5], [15, 55, -1, 4]])[classes]
    deviations = np.array([[1.5, 5, 0.6, 1], [1, 6, 0.5, 1.2], [1.2, 4, 0.7, 0.8]])[
        classes
    ]
    tables = {
        "binary": (
            pd.DataFrame(items, columns=list("abcdefg")).astype("Int64"),
            "binary_nan",
        ),
        "continuous": (
            pd.DataFrame(rng.normal(means, deviations).round(3), columns=list("wxyz")),
            "gaussian_diag",
        ),
    }
    expected = {}
    for name, (table, measurement) in tables.items():
        table.to_csv(f"{name}.csv", index=False)
        expected[name] = [
            fit_reference(table.astype(float), measurement, class_count)
            for class_count in range(1, MAX_CLASS_COUNT + 1)
        ]
    Path("expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
