"""Paths, generated tables and the command line, for the tests."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

REPOSITORY = Path(__file__).parents[3]
SAMPLES = REPOSITORY / "samples"
SHARED = REPOSITORY.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")


def run_cli(*arguments):
    program = os.environ.get("MOTLEY", "motley")
    process = subprocess.run(
        [program, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def read_labels(path, column="cluster"):
    """Convert the tags in an exported table to the package's labels."""
    table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    return (table[column].fillna(0).astype(int) - 1).tolist()


def generate_table(sizes=(90, 60, 30), seed=0):
    """Return well-separated clusters of descending size, and their labels."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = random.normal(size=(2, len(labels)))
    colors = np.array(["red", "green", "blue"])
    is_typical = random.random(len(labels)) < 0.9
    frame = pd.DataFrame(
        {
            "height": 100 + 12 * labels + noise[0],
            "width": 50 - 10 * labels + noise[1],
            "color": colors[np.where(is_typical, labels, labels + 1) % 3],
        }
    )
    return frame, labels
