"""Time the Python package against the article's packages, from a DataFrame to labels.

usage: python_package.py [fifa] [bank]

Both sides run in this process. Motley's time includes all its preprocessing. The
baselines' times exclude imputation, standardization and UMAP's compilation.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from motley import Motley
from sklearn.metrics import adjusted_rand_score

SHARED_DIRECTORY = Path(__file__).resolve().parents[3] / "shared"
MIN_SPEEDUP = 2
MAX_RUN_COUNT = 15
TIME_BUDGET_SECONDS = 2


def time_function(function: Callable[[], Any]) -> tuple[float, Any]:
    """Return the median duration of repeated calls, and the last result."""
    durations: list[float] = []
    while len(durations) < MAX_RUN_COUNT and sum(durations) < TIME_BUDGET_SECONDS:
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations), result


def benchmark_table(name: str, peers: Any) -> list[str]:
    """Print one row for each method, and return those that miss the target."""
    path = SHARED_DIRECTORY / f"data/article/{name}.csv"
    peer_table, frame = peers.Table(path), pd.read_csv(path)
    classes = frame.pop(frame.columns[-1])
    peers.compile_umap(len(frame) >= 4096)
    missed_targets = []
    for method, run_peer in peers.METHODS.items():
        peer_seconds, peer_labels = time_function(partial(run_peer, peer_table))
        estimator = Motley(peer_table.k, method=method)
        seconds, labels = time_function(partial(estimator.fit_predict, frame))
        speedup = peer_seconds / seconds
        if speedup < MIN_SPEEDUP:
            missed_targets.append(f"{name}: {method}")
        status = "met" if speedup >= MIN_SPEEDUP else "**missed**"
        peer_ari = adjusted_rand_score(peer_table.truth, peer_labels)
        print(
            f"| {name} | `{method}` | {peer_seconds:.3f} | {seconds:.3f} "
            f"| {speedup:.1f} | {MIN_SPEEDUP}, {status} "
            f"| {peer_ari:.2f}, {adjusted_rand_score(classes, labels):.2f} |",
            flush=True,
        )
    return missed_targets


def main() -> None:
    """Run the benchmark, and exit with an error if a target is missed."""
    sys.path.insert(0, str(SHARED_DIRECTORY / "reference"))
    import peers

    print(
        "| Dataset | Method | Baseline, s | Motley, s | Speedup | Target "
        "| ARI of baseline, Motley |\n|---|---|--:|--:|--:|---|---|"
    )
    names = sys.argv[1:] or ["fifa", "bank"]
    missed_targets = [task for name in names for task in benchmark_table(name, peers)]
    if missed_targets:
        sys.exit(f"missed: {'; '.join(missed_targets)}")


if __name__ == "__main__":
    main()
