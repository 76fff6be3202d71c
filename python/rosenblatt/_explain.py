"""Estimators whose score is a sum over the input's columns, and so can give its reasons."""

import numpy as np

from rosenblatt import _core
from rosenblatt._base import Classifier
from rosenblatt._rows import Features, Floats


class AdditiveClassifier(Classifier):
    def explain(self, X: Features) -> Floats:
        """Splits each row's score among the columns.

        `explain(X).sum(axis=1) + base_score_` is `decision_function(X)`, up to rounding.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features_in_) for two classes, and otherwise
        (n_samples, n_features_in_, n_classes)
            What each column adds, beside what it adds to an average training row.
        """
        explainer = _core.Explainer(self._model())

        def split(rows: _core.Matrix, threads: int) -> Floats:
            parts = [explainer.contributions(rows, k, threads) for k in self._scored_classes()]
            return parts[0] if len(parts) == 1 else np.stack(parts, axis=2)

        return self._encoding.by_input_column(self._read(X, split))

    @property
    def base_score_(self) -> float | Floats:
        """The score that `explain` starts from. Of several classes, each has its own."""
        explainer = _core.Explainer(self._model())
        scores = [explainer.base_score(k) for k in self._scored_classes()]
        return scores[0] if len(scores) == 1 else np.array(scores)

    @property
    def feature_importances_(self) -> Floats:
        """For each input column, the standard deviation of what it adds to the training scores."""
        importances = _core.Explainer(self._model()).importances()
        if importances is None:
            raise AttributeError(
                "this model keeps no statistics of its training rows, so it has no "
                "feature_importances_; take explain(X).std(axis=0)"
            )
        return np.asarray(self._encoding.by_input_column(importances[None])[0])

    def _scored_classes(self) -> range:
        return range(1 if len(self.classes_) == 2 else 0, len(self.classes_))
