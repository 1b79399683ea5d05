"""The scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from motley import _results
from motley._clustering import Clustering
from motley._exports import (
    ExportFormat,
    ExportRequest,
    OutputColumn,
    SqlDialect,
    select_format,
    write_atomically,
)
from motley._native import Analysis, split_document
from motley._parameters import (
    append_weights,
    convert_parameters,
    convert_thread_count,
    list_names,
)
from motley._tables import InputTable, convert_table

TABLE_FILE_NAME = "table.parquet"


class Motley(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster a table of numbers, categories and dates, and describe the clusters.

    The table needs no imputation, scaling or encoding. By default, Motley selects
    the method and the number of clusters, and tests whether the clusters are real.

    Parameters
    ----------
    n_clusters : int or (int, int), optional
        The number of clusters, or the inclusive range to select it from.
    method : str, optional
        A method such as "gower", "famd" or "k-prototypes", or "alternative-2" or
        "alternative-3". The default is "recommended".
    random_state : int, RandomState or Generator, optional
        The seed. The default is 0, so a fit is always reproducible.
    columns : list of str, optional
        The columns to cluster on. The others then only describe the clusters.
    ignore : list of str, optional
        Columns to exclude.
    outcomes : list of str, optional
        Columns to estimate in each cluster, which are not used for clustering.
    target : str, optional
        An outcome that the clusters should differ on.
    column_types : dict, optional
        Overrides of the inferred types: "number", "category", "ordered", "date",
        "duration", "circular", "ranking", "identifier" or "text".
    column_weights : dict, optional
        The weight of a column, from 0 to 1000. The default is 1.
    min_cluster_size : int or float, optional
        The minimum size of a recommended cluster, as a row count or a fraction.
    plain : bool, default=False
        Whether to use textbook preprocessing, which does not compress outliers or
        infer level orders and missing-value codes.
    method_params : dict, optional
        Parameters of the methods, such as ``{"gamma": 0.5}``.
    settings : dict or path, optional
        Any other settings: a settings file from the page or the command line, or a
        dict with its keys. The other parameters override it.
    n_jobs : int, optional
        The number of threads. The default is one per core.

    Attributes
    ----------
    labels_ : ndarray or Series
        The cluster of each row, counted from 0 in descending order of size. It is -1
        for a row that is empty, has weight 0 or is excluded by a filter. For a pandas
        input, it is a Series with the same index.
    n_clusters_ : int
        The number of clusters.
    n_features_in_ : int
        The number of columns in the fitted table.
    feature_names_in_ : ndarray of str
        Their names, if the table has any.

    Notes
    -----
    The other fitted attributes are computed on first access. The estimator keeps a
    copy of the table for them, which its pickle also contains. An exported model
    does not.
    """

    def __init__(
        self,
        n_clusters: int | tuple[int, int] | None = None,
        *,
        method: str | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        columns: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        outcomes: Sequence[str] | None = None,
        target: str | None = None,
        column_types: Mapping[str, str] | None = None,
        column_weights: Mapping[str, float] | None = None,
        min_cluster_size: float | None = None,
        plain: bool = False,
        method_params: Mapping[str, object] | None = None,
        settings: Mapping[str, Any] | str | PathLike[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.random_state = random_state
        self.columns = columns
        self.ignore = ignore
        self.outcomes = outcomes
        self.target = target
        self.column_types = column_types
        self.column_weights = column_weights
        self.min_cluster_size = min_cluster_size
        self.plain = plain
        self.method_params = method_params
        self.settings = settings
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`.

        The GIL is released meanwhile, and Ctrl-C interrupts the fit.

        Parameters
        ----------
        X : table
            A pandas, polars or pyarrow table, any other object that exports an Arrow
            stream, or a 2-D array, whose columns are then named x0, x1 and so on.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), optional
            Survey weights, matched to the rows by position.

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        TypeError
            If `X`, one of its columns or a parameter has an unsupported type.
        ValueError
            If a value is invalid, or the table cannot be clustered.
        """
        parameters = convert_parameters(self.get_params(deep=False))
        thread_count = convert_thread_count(self.n_jobs)
        table = convert_table(X, min_row_count=2)
        table, parameters["weight_column"] = append_weights(table, sample_weight)
        analysis = Analysis.from_table(table.encode(), parameters, thread_count)
        self._store_fit(Clustering(analysis=analysis, thread_count=thread_count), table)
        return self

    def predict(self, X: Any) -> _results.Labels:
        """Return the cluster of each row of `X`, or -1 if all its values are missing.

        Columns are matched by name, or by position if either table has no names. A
        level that the model has not seen causes a warning. For a pandas input, the
        result is a Series with the same index.
        """
        table = self._convert_new_rows(X)
        labels, notices = self._clustering.get_model().predict(table.encode())
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return _results.build_labels(labels, table.index)

    def predict_proba(self, X: Any) -> _results.Probabilities:
        """Return each row's probability of each cluster, or NaN if it has none.

        A mixture gives posterior probabilities, and any other method gives scores
        that sum to 1. For a pandas input, the result is a DataFrame with its index.
        """
        table = self._convert_new_rows(X)
        model = self._clustering.get_model()
        cells, entities = model.predict_probabilities(table.encode())
        return _results.build_probabilities(
            cells, self.n_clusters_, entities, table.index
        )

    @property
    def verdict_(self) -> Literal["clear", "weak", "none"] | None:
        """Whether the clusters are real. It is None unless they are the recommended."""
        verdict = self._get_clustering().get_summary()["cluster"]["verdict"]
        return cast('Literal["clear", "weak", "none"] | None', verdict)

    @property
    def cluster_names_(self) -> list[str]:
        """A descriptive name for each cluster, in label order."""
        return self._get_clustering().get_model().list_cluster_names()

    @property
    def clusters_(self) -> pd.DataFrame:
        """Each cluster's tag in exports, name, size, stability, rule and features."""
        return _results.build_cluster_table(self._get_clustering().get_summary())

    @property
    def profiles_(self) -> pd.DataFrame:
        """The median, mean rating or level shares of each column, by cluster.

        The most informative columns come first. A median is text unless its column
        holds plain numbers.
        """
        return _results.build_profile_table(self._get_clustering().get_summary())

    @property
    def columns_(self) -> pd.DataFrame:
        """Each column's type and importance, and whether and why it was excluded."""
        return _results.build_column_table(self._get_clustering().get_summary())

    @property
    def alternatives_(self) -> pd.DataFrame:
        """The recommended clustering and up to two different ones.

        The index holds the `method` that selects each. It is empty if `method` names
        one of the individual methods.
        """
        summary = self._get_clustering().get_summary(needs_alternatives=True)
        return _results.build_alternative_table(summary)

    @property
    def alternative_labels_(self) -> pd.DataFrame:
        """Each row's label in each alternative to the recommended clustering."""
        solutions = self._get_clustering().get_analysis().compute_alternative_labels()
        return pd.DataFrame(
            {name: _results.build_labels(labels, None) for name, labels in solutions},
            index=getattr(self.labels_, "index", pd.RangeIndex(len(self.labels_))),
        )

    @property
    def notices_(self) -> list[str]:
        """Messages on how the table was read, preprocessed and clustered."""
        return list(self._get_clustering().get_summary()["cluster"]["notices"])

    @property
    def summary_(self) -> dict[str, Any]:
        """All statistics, with the keys of ``motley cluster --json``."""
        return dict(self._get_clustering().get_summary(needs_k_sweep=True)["cluster"])

    def export(
        self,
        path: str | PathLike[str],
        format: ExportFormat | None = None,
        *,
        include: Sequence[OutputColumn] = (),
        dialect: SqlDialect = "postgresql",
        title: str | None = None,
        example_rows: bool = False,
        keep_formulas: bool = False,
        with_table: bool = False,
    ) -> str | None:
        """Write one of the files that the page and the command line export.

        Exports identify a cluster by its tag, which counts from 1.

        Parameters
        ----------
        path : path
            The file to write, or the directory for "pictures".
        format : str, optional
            By default, the extension selects the labeled table (.csv, .tsv, .parquet,
            .xlsx), "report" (.html), "deck" (.pptx), "model" (.json) or "sql" (.sql).
            The others are "by-group", "crosstab", "typing-tool", "typing-model",
            "rules", "settings", "project" and "pictures".
        include : list of str
            Columns to add to the labeled table: "names", "confidence",
            "probabilities", "coordinates", "unusual", "alternatives", "all-methods".
        dialect : {"postgresql", "sqlite", "duckdb", "spark"}
            The dialect of "sql" and "rules".
        title : str, optional
            The title of the deck and the report.
        example_rows : bool
            Whether shared files may show single rows and very small clusters.
        keep_formulas : bool
            Whether CSV cells that a spreadsheet would evaluate stay unescaped.
        with_table : bool
            Whether a project embeds the table.

        Returns
        -------
        str or None
            A notice about the file, such as its accuracy or what it discloses.
        """
        clustering, path = self._get_clustering(), Path(path)
        format = select_format(path, format)
        if format == "model" and not clustering.has_table:
            write_atomically(path, clustering.get_model().to_json().encode())
            return None
        request = ExportRequest(
            format,
            include=list_names("include", include),
            dialect=dialect,
            title=title,
            example_rows=example_rows,
            keep_formulas=keep_formulas,
            with_table=with_table,
        )
        files, notice = clustering.get_analysis().export(vars(request))
        if format == "pictures":
            path.mkdir(parents=True, exist_ok=True)
        for name, contents in files:
            write_atomically(path / name, contents)
        return notice

    @classmethod
    def load(cls, path: str | PathLike[str], X: Any = None) -> Self:
        """Load a model or project file from the page, the command line or `export`.

        Parameters
        ----------
        path : path
            The file.
        X : table, optional
            A table to label and profile with the saved clusters. The default is the
            table that a project embeds. With neither, the estimator has only
            `n_clusters_`, `cluster_names_`, the predictions and the model export.

        Returns
        -------
        Motley
            A fitted estimator. Its parameters are the defaults, so `fit` starts anew.
        """
        document = Path(path).read_bytes()
        model, file = split_document(document)
        table = None if X is None else convert_table(X, min_row_count=2)
        if table is not None:
            file = (TABLE_FILE_NAME, table.encode())
        estimator, clustering = cls(), Clustering(document=document, file=file)
        if clustering.has_table:
            estimator._store_fit(clustering, table)
        # A saved cluster keeps its label even if the table has no row in it.
        estimator._clustering = clustering
        estimator.n_clusters_ = len(model.list_cluster_names())
        return estimator

    def __sklearn_tags__(self) -> Any:
        """Declare that the input may have missing values, text and categories."""
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        return tags

    def __dir__(self) -> Iterable[str]:
        """List the attributes without computing them, as `BaseEstimator` would."""
        return object.__dir__(self)

    def _repr_html_(self) -> str:
        """Return the verdict, cluster cards and map, or else scikit-learn's diagram."""
        if hasattr(self, "labels_"):
            return self._clustering.get_analysis().render_html()
        return str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Return the representations that a notebook chooses from."""
        if hasattr(self, "labels_"):
            return {"text/plain": repr(self), "text/html": self._repr_html_()}
        return dict(super()._repr_mimebundle_(**options))

    def _get_clustering(self) -> Clustering:
        check_is_fitted(self)
        return self._clustering

    def _store_fit(self, clustering: Clustering, table: InputTable | None) -> None:
        """Compute the labels, and only then replace the results of any earlier fit."""
        labels, self.n_clusters_ = clustering.get_analysis().compute_labels()
        self.labels_ = _results.build_labels(labels, table.index if table else None)
        self._clustering = clustering
        if table is not None:
            self._feature_names = table.feature_names
            self.n_features_in_ = len(table.feature_names)
            if table.has_names:
                self.feature_names_in_ = np.array(table.feature_names, dtype=object)
            elif hasattr(self, "feature_names_in_"):
                del self.feature_names_in_

    def _convert_new_rows(self, X: Any) -> InputTable:
        check_is_fitted(self)
        table = convert_table(X)
        if not hasattr(self, "n_features_in_"):
            return table
        has_same_names = set(self._feature_names) <= set(table.feature_names)
        if table.has_names and (has_same_names or hasattr(self, "feature_names_in_")):
            return table
        if len(table.feature_names) != self.n_features_in_:
            raise ValueError(
                f"X has {len(table.feature_names)} features, but {type(self).__name__} "
                f"is expecting {self.n_features_in_} features as input"
            )
        return table.rename_features(self._feature_names)
