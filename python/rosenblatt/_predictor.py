"""What every fitted estimator does: check new rows against its columns, predict, and save."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from rosenblatt import _core
from rosenblatt._encoding import Encoding, encode
from rosenblatt._frames import column_names, is_frame
from rosenblatt._labels import (
    Classes,
    hyperplane_count,
    label_type,
)
from rosenblatt._rows import Features, Floats, Result, as_rows, read, tidy_rows
from rosenblatt._threads import thread_limit

if TYPE_CHECKING:
    from onnx import ModelProto


class Predictor(ClassifierMixin, BaseEstimator):
    _allows_nan: ClassVar[bool] = False

    n_jobs: int | None
    classes_: Classes
    n_features_in_: int

    # The library's model, unless the estimator holds nothing but weights.
    _kept: _core.Model | None = None
    _encoding = Encoding(0)
    # A loaded model finds its columns by name, as the command does, even if all are numeric.
    _loaded = False

    def decision_function(self, X: Features) -> Floats:
        """Scores the rows.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, and otherwise (n_samples, n_classes)
            Of two classes, a score of 0 or more stands for `classes_[1]`.
        """
        scores = self._predict(X, self._scores)
        return scores.reshape(-1) if scores.shape[1] == 1 else scores

    def predict(self, X: Features) -> NDArray[Any]:
        """Gives each row's label.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._predict(X, self._labels)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Names the features that the columns became, such as `age` and `colour=red`.

        Parameters
        ----------
        input_features : array-like of str, optional
            Names for the columns of a bare array, as a pipeline gives them.

        Returns
        -------
        ndarray of str
            One for each column of `coef_`.
        """
        self._check_fitted()
        if input_features is not None:
            given, known = list(input_features), self.__dict__.get("feature_names_in_")
            if len(given) != self.n_features_in_ or (known is not None and given != list(known)):
                raise ValueError("input_features is not equal to the columns that were fitted on")
            if self._encoding.keeps_numbers:
                return np.array(given, object)
        return np.array(self._encoding.feature_names(), object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as JSON, for `rosenblatt.load` and the `rosenblatt` command.

        Parameters
        ----------
        path : str or path
            The file appears whole or not at all.
        """
        self._model().save(os.path.abspath(path))

    def to_onnx(self, X: Features | None = None) -> "ModelProto":
        """Exports the model with its preprocessing. It needs the extra `rosenblatt[onnx]`.

        Parameters
        ----------
        X : array-like or data frame, optional
            Rows whose types the inputs are to have: one matrix for an array, or one input for each
            column of a frame. Without it, a model of nothing but numbers takes one float64 matrix,
            and any other an input for each column that it uses, of float64 or of strings.

        Returns
        -------
        onnx.ModelProto
            Its outputs are `label`, then `probabilities` if the model has them, then `scores`.

        Raises
        ------
        ValueError
            If the model uses a column of dates or text, or of amounts such as `87%` that X does not
            hold as plain numbers.
        """
        try:
            from rosenblatt._onnx import to_onnx
        except ModuleNotFoundError as error:
            message = f"to_onnx needs the onnx package ({error}); pip install onnx"
            raise ModuleNotFoundError(message, name=error.name) from None
        return to_onnx(self, X)

    def __call__(self, X: Features) -> Floats:
        """`decision_function`, so that `shap.Explainer` takes a model that has no `coef_`."""
        return self.decision_function(X)

    @property
    def notes_(self) -> list[str]:
        """A line for each thing in the training table that was left out or filled in."""
        self._check_fitted()
        return list(self._encoding.notes)

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._allows_nan
        return tags

    def _scores(self, rows: _core.Matrix, threads: int) -> Floats:
        scores = np.empty((len(rows), hyperplane_count(self.classes_)))
        self._model().scores(rows, scores, threads)
        return scores

    def _choose(self, rows: _core.Matrix, choices: Classes, threads: int) -> Classes:
        """For each row, the entry of `choices` at its class's position."""
        chosen = np.empty(len(rows), choices.dtype)
        self._model().labels(rows, choices, chosen, threads)
        return chosen

    def _labels(self, rows: _core.Matrix, threads: int) -> Classes:
        classes = self.classes_
        if classes.dtype.hasobject:  # The library would not count references.
            return classes.take(self._choose(rows, np.arange(len(classes)), threads))
        return self._choose(rows, np.ascontiguousarray(classes), threads)

    def _model(self) -> _core.Model:
        self._check_fitted()
        assert self._kept is not None
        return self._kept

    def _check_fitted(self) -> None:
        if "classes_" not in self.__dict__:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")

    def _read(
        self, X: Features, work: Callable[[_core.Matrix, int], Result], threads: int | None = None
    ) -> Result:
        """Calls `work` on new rows, once they are known to match the training rows."""
        self._check_fitted()
        if threads is None:
            threads = thread_limit(self.n_jobs)
        if type(X) is not np.ndarray or "feature_names_in_" in self.__dict__:
            self._check_columns(X)
        encoding = self._encoding
        if encoding.encoder and (encoded := encode(encoding, X, threads)) is not None:
            return work(encoded, threads)
        rows = as_rows(X)
        if rows.shape[1] != encoding.features and encoding.features:
            # As in scikit-learn, a bad value is reported before the width.
            tidy_rows(rows, check=not self._allows_nan)
            self._check_width(rows.shape[1])
        return read(rows, threads, work, threads)

    def _predict(self, X: Features, work: Callable[[Any, int], Result]) -> Result:
        return self._read(X, work)

    def _matrix(self, X: Features) -> _core.Matrix:
        """The rows as the model sees them."""

        def checked(matrix: _core.Matrix, _threads: int) -> _core.Matrix:
            if not self._allows_nan:
                matrix.check()
            return matrix

        return self._read(X, checked)

    def _check_width(self, features: int) -> None:
        if features != self.__dict__.get("n_features_in_", features):
            raise ValueError(
                f"X has {features} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )

    def _check_columns(self, X: Features) -> None:
        """Holds a frame to scikit-learn's rule, unless the encoder will find its columns."""
        encoding = self._encoding
        if encoding.encoder is not None and (
            self._loaded or (encoding.encoder.named and not encoding.keeps_numbers)
        ):
            return
        names, expected = column_names(X), self.__dict__.get("feature_names_in_")
        if names is not None and expected is not None:
            if names.tolist() == expected.tolist():
                return
            # scikit-learn raises in the words that its users know, for the frames that it knows.
            with suppress(TypeError):
                validate_data(self, X, reset=False, skip_check_array=True)
            raise ValueError(f"X has the columns {names}, but the model was fitted on {expected}")
        if not self._loaded and (names is not None or expected is not None):
            with suppress(TypeError):
                validate_data(self, X, reset=False, skip_check_array=True)
        if is_frame(X):
            self._check_width(X.shape[1])

    def _describe(self, model: _core.Model) -> None:
        encoder = self._encoding.encoder
        if encoder is None:
            columns = list(self.__dict__.get("feature_names_in_", ()))
            if len({name.strip() for name in columns} - {""}) < len(columns):
                columns = []  # These names would not tell the columns apart, but positions do.
            encoder = _core.Encoder.of_numbers(columns)
        model.describe(encoder, self.__dict__.get("_label", ""), label_type(self.classes_))
