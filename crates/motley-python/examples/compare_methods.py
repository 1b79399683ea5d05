"""Repeat the comparison in "The Ultimate Guide for Clustering Mixed Data" on penguins."""

from pathlib import Path

import pandas as pd

from motley import Motley, compare

ARTICLE_METHODS = [
    "gower",
    "famd",
    "umap-mixed",
    "one-hot",
    "k-modes",
    "umap-dice",
    "louvain",
    "k-prototypes",
]

penguins = pd.read_csv(Path(__file__).parents[3] / "samples/penguins.csv")
species = penguins.pop("species")

scores = compare(penguins, n_clusters=3, labels=species, methods=ARTICLE_METHODS)
print(scores.sort_values("ari", ascending=False).round(2).to_string())

model = Motley().fit(penguins)
print(f"\nVerdict: {model.verdict_}")
print(model.clusters_[["name", "size"]].to_string())
print(pd.crosstab(model.labels_, species))
