"""The state of a fitted estimator, and its pickled form."""

from __future__ import annotations

import json
from typing import Any

from motley._exports import ExportRequest
from motley._native import Analysis, Model, split_document


class Clustering:
    """A model and, if its table is available, the analysis of that table.

    Each is built from the other, or from a stored document, when first needed.
    """

    def __init__(
        self,
        *,
        analysis: Analysis | None = None,
        document: bytes | None = None,
        file: tuple[str, bytes] | None = None,
        thread_count: int | None = None,
    ) -> None:
        """Wrap `analysis`, or a model or project `document` and its table `file`."""
        self._analysis = analysis
        self._document = document
        self._file = file
        self._thread_count = thread_count
        self._model: Model | None = None
        self._summaries: dict[tuple[bool, bool], str] = {}

    @property
    def has_table(self) -> bool:
        """Whether the table is available."""
        return self._analysis is not None or self._file is not None

    def get_analysis(self) -> Analysis:
        """Return the analysis, or raise `MissingTableError`."""
        if self._analysis is None:
            if self._document is None or self._file is None:
                raise MissingTableError(
                    "the model was loaded without a table; pass one as "
                    "`Motley.load(path, X)`"
                )
            self._analysis = Analysis.from_document(
                self._document, *self._file, self._thread_count
            )
        return self._analysis

    def get_model(self) -> Model:
        """Return the model that predicts new rows."""
        if self._model is None:
            if self._document is None:
                self._model = self.get_analysis().build_model()
            else:
                self._model, _ = split_document(self._document)
        return self._model

    def get_summary(
        self, *, needs_alternatives: bool = False, needs_k_sweep: bool = False
    ) -> Any:
        """Return a new copy of the parsed result of `Analysis.compute_summary`."""
        goal = (needs_alternatives, needs_k_sweep)
        if goal not in self._summaries:
            self._summaries[goal] = self.get_analysis().compute_summary(*goal)
        return json.loads(self._summaries[goal])

    def __getstate__(self) -> dict[str, Any]:
        """Return a project and its table, which later releases can also read."""
        document, file = self._document, self._file
        if document is None:
            analysis = self.get_analysis()
            [(_, document)], _ = analysis.export(vars(ExportRequest("project")))
            file = analysis.get_file()
        return {"document": document, "file": file, "thread_count": self._thread_count}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore the result of `__getstate__`."""
        Clustering.__init__(self, **state)


class MissingTableError(ValueError, AttributeError):
    """A result needs the table, which a loaded model lacks.

    Like scikit-learn's `NotFittedError`, it makes `hasattr` return False.
    """
