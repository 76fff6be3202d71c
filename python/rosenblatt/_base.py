"""What every estimator shares: input, prediction, the record of a run, and the model file."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import validate_data

from rosenblatt import _core
from rosenblatt._encoding import Encoding, encode, fit_encoding
from rosenblatt._frames import column_names, is_frame
from rosenblatt._labels import (
    Classes,
    ClassIds,
    class_names,
    classes_of,
    encode_labels,
    hyperplane_count,
    label_type,
)
from rosenblatt._parameters import to_options, to_parameters
from rosenblatt._rows import Features, Result, Rows, as_rows, read, tidy_rows
from rosenblatt._threads import thread_limit

Floats = NDArray[np.float64]


@dataclass(slots=True)
class Problem:
    """All that a new model is learnt from, except the rows."""

    classes: Classes
    encoding: Encoding
    options: _core.Options
    label: str

    @property
    def features(self) -> int:
        return self.encoding.features


def as_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.ndim > 1:
        raise ValueError(f"sample_weight must have one axis, but its shape is {weights.shape}")
    return np.ascontiguousarray(weights) if weights.ndim else np.full(rows, weights)


def fits_every_row(
    label: Callable[[_core.Matrix, Classes], Classes],
    matrix: _core.Matrix,
    ids: ClassIds,
    classes: int,
) -> bool:
    """Works in growing slices, because most often the first few rows tell."""
    numbers = np.arange(classes, dtype=ids.dtype)
    first, size = 0, 256
    while first < len(ids):
        if (
            label(matrix.slice(first, size), numbers).tobytes()
            != ids[first : first + size].tobytes()
        ):
            return False
        first, size = first + size, 4 * size
    return True


class Classifier(ClassifierMixin, BaseEstimator):
    """A fit changes the estimator only once nothing more can fail."""

    _algorithm: ClassVar[str]
    _uses_every_number: ClassVar[bool] = False
    _allows_nan: ClassVar[bool] = False

    n_jobs: int | None
    classes_: Classes
    n_features_in_: int

    # The library's model, unless the estimator holds nothing but weights.
    _kept: _core.Model | None = None
    _encoding = Encoding(0)
    # A loaded model finds its columns by name, as the command does, even if all are numeric.
    _loaded = False

    def fit(self, X: Features, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains a new model.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features), or texts
            A frame may hold text, categories, booleans, dates and blanks.
        y : array-like of shape (n_samples,)
            Whole numbers, booleans or text.
        sample_weight : array-like of shape (n_samples,), optional
            Multiplies each row's update.

        Returns
        -------
        self
        """

        def run(
            problem: Problem, matrix: _core.Matrix, ids: ClassIds, weights: Floats | None
        ) -> _core.Report:
            names = class_names(problem.classes)
            model, report = _core.train(
                matrix, ids, weights, names, problem.options, self._epoch_printer()
            )
            self._keep_problem(problem)
            self._describe(model)
            self._keep_model(model)
            self._keep_report(report)
            return report

        return self._train(X, y, sample_weight, run)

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

    @property
    def history_(self) -> list[_core.Pass]:
        """What each epoch of the latest call did."""
        if "_history" not in self.__dict__:
            raise AttributeError(f"this {type(self).__name__} has not been trained, or was loaded")
        return self._history if isinstance(self._history, list) else self._history.history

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

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_history" in state:
            state["_history"] = self.history_
        return state

    # Prediction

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

    def _read(self, X: Features, work: Callable[[_core.Matrix, int], Result]) -> Result:
        """Calls `work` on new rows, once they are known to match the training rows."""
        self._check_fitted()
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

    # Training

    def _training_rows(self, X: Features, *, first_batch: bool = False) -> tuple[Rows, Encoding]:
        return fit_encoding(
            X,
            self.__dict__,
            every_number=self._uses_every_number,
            keep_blanks=self._allows_nan,
            first_batch=first_batch,
        )

    def _problem(self, encoding: Encoding, y: object, classes: Classes) -> Problem:
        if len(classes) < 2:
            raise ValueError(
                f"training needs at least two classes, but y holds {len(classes)} class: "
                f"{classes.tolist()}"
            )
        encoding.warn()
        label = getattr(y, "name", "")
        options = encoding.with_groups(to_options(self._algorithm, self.__dict__, classes))
        return Problem(classes, encoding, options, label if isinstance(label, str) else "")

    def _training_labels(self, y: ArrayLike) -> tuple[Classes, ClassIds]:
        return encode_labels(y)

    def _train(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        run: Callable[[Problem, _core.Matrix, ClassIds, Floats | None], _core.Report],
    ) -> Self:
        """Prepares the input for `run`, which trains and keeps the result."""
        rows, encoding = self._training_rows(X)
        classes, ids = self._training_labels(y)
        weights = as_weights(sample_weight, len(ids))
        if weights is not None and not weights.any():
            raise ValueError("every sample weight is zero, so there is nothing to learn from")
        problem = self._problem(encoding, y, classes)
        threads = problem.options.threads

        def work(matrix: _core.Matrix) -> bool:
            report = run(problem, matrix, ids, weights)
            return self._met_max_iter(report) and not fits_every_row(
                lambda part, numbers: self._choose(part, numbers, threads),
                matrix,
                ids,
                len(classes),
            )

        if read(rows, threads, work):
            self._warn_unconverged(stacklevel=4)
        return self

    def _met_max_iter(self, report: _core.Report) -> bool:
        """A number of epochs that the library chose for itself is no cause for a warning."""
        if report.stop_reason != "max_epochs":
            return False
        given = self.__dict__.get
        return bool(given("max_iter") or given("tol", "auto") != "auto" or given("early_stopping"))

    def _warn_unconverged(self, stacklevel: int) -> None:
        warnings.warn(
            f"{type(self).__name__} reached max_iter after {self.n_iter_} epochs without "
            "converging. More epochs help only if a hyperplane can split the classes; "
            "rosenblatt.separability(X, y) tells whether one can.",
            ConvergenceWarning,
            stacklevel=stacklevel,
        )

    def _epoch_printer(self) -> Callable[[_core.Pass], None] | None:
        if not self.__dict__.get("verbose"):
            return None
        numbers = count(1)

        def show(done: _core.Pass) -> None:
            line = f"epoch {next(numbers)}: {done.updates} updates, mean loss {done.loss:.6g}"
            if done.validation_accuracy is not None:
                line += f", validation accuracy {done.validation_accuracy:.4f}"
            print(line)

        return show

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Stores a constructor's `locals()` untouched, as scikit-learn requires."""
        del arguments["self"]
        self.__dict__.update(arguments)

    def _keep_problem(self, problem: Problem) -> None:
        self.classes_ = problem.classes
        self.n_features_in_ = problem.encoding.width
        self._encoding = problem.encoding
        self._options = problem.options
        self._label = problem.label
        self._kept = None
        self._loaded = False
        if problem.encoding.names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = problem.encoding.names

    def _keep_model(self, model: _core.Model) -> None:
        self._kept = model

    def _keep_report(self, report: _core.Report, *, going_on: bool = False) -> None:
        earlier = self.__dict__ if going_on else {}
        self.t_: float = earlier.get("t_", 1.0) + report.steps
        self.n_updates_: int = earlier.get("n_updates_", 0) + report.updates
        self.n_iter_ = report.epochs
        self.stop_reason_ = report.stop_reason
        self.converged_ = self.stop_reason_ == "converged"
        # A long history is turned into Python objects only when it is asked for.
        self._history: _core.Report | list[_core.Pass] = report

    # The model file

    def _describe(self, model: _core.Model) -> None:
        encoder = self._encoding.encoder
        if encoder is None:
            columns = list(self.__dict__.get("feature_names_in_", ()))
            if len({name.strip() for name in columns} - {""}) < len(columns):
                columns = []  # These names would not tell the columns apart, but positions do.
            encoder = _core.Encoder.of_numbers(columns)
        model.describe(encoder, self.__dict__.get("_label", ""), label_type(self.classes_))

    @classmethod
    def _from_model(cls, model: _core.Model) -> Self:
        classes = classes_of(model)
        encoder = model.encoder()
        parameters = to_parameters(model.options, classes)
        parameters |= {"missing": encoder.missing or None, "verbatim": encoder.verbatim}
        estimator = cls()
        for name in parameters.keys() & vars(estimator).keys():
            setattr(estimator, name, parameters[name])
        names = np.array(encoder.columns, object) if encoder.has_columns and encoder.named else None
        encoding = Encoding(len(encoder.columns) or model.features, names, encoder)
        estimator._keep_problem(Problem(classes, encoding, model.options, model.label))
        estimator._keep_model(model)
        estimator._kept = model
        estimator._loaded = True
        return estimator
