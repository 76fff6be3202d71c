"""What the training of every estimator shares: its input, and the record of a run."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import _core
from rosenblatt._encoding import Encoding, fit_encoding, recorded_parameters
from rosenblatt._labels import (
    Classes,
    ClassIds,
    class_names,
    classes_of,
    encode_labels,
)
from rosenblatt._parameters import spell_parameters, to_options, to_parameters
from rosenblatt._predictor import Predictor
from rosenblatt._rows import Features, Floats, Rows, read


@dataclass(slots=True)
class Problem:
    """All that a new model is learnt from, except the rows."""

    classes: Classes
    encoding: Encoding
    options: _core.Options
    label: str
    features: int


def as_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.ndim > 1:
        raise ValueError(f"sample_weight must have one axis, but its shape is {weights.shape}")
    return np.ascontiguousarray(weights) if weights.ndim else np.full(rows, weights)


def batch_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    weights = as_weights(sample_weight, rows)
    if weights is not None and not weights.any():
        raise ValueError("every sample weight is zero, so there is nothing to learn from")
    return weights


def fits_every_row(
    label: Callable[[_core.Matrix, Classes], Classes],
    matrix: _core.Matrix,
    ids: ClassIds,
    classes: int,
) -> bool:
    """Works in growing slices, because most often the first few rows tell."""
    numbers = np.arange(classes, dtype=ids.dtype)
    first, size = 0, 64
    while first < len(ids):
        if (
            label(matrix.slice(first, size), numbers).tobytes()
            != ids[first : first + size].tobytes()
        ):
            return False
        first, size = first + size, (2 if size < 1024 else 4) * size
    return True


class Classifier(Predictor):
    """A fit changes the estimator only once nothing more can fail."""

    _algorithm: ClassVar[str]
    _uses_every_number: ClassVar[bool] = False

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

    @property
    def history_(self) -> list[_core.Pass]:
        """What each epoch of the latest call did."""
        if "_history" not in self.__dict__:
            raise AttributeError(f"this {type(self).__name__} has not been trained, or was loaded")
        return self._history if isinstance(self._history, list) else self._history.history

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_history" in state:
            state["_history"] = self.history_
        return state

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
        options = to_options(self._algorithm, self.__dict__, classes)
        if encoding.encoder is not None:
            encoding.warn()
            options = encoding.with_groups(options)
        label = getattr(y, "name", "")
        label = label if isinstance(label, str) else ""
        return Problem(classes, encoding, options, label, encoding.features)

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
        weights = None if sample_weight is None else batch_weights(sample_weight, len(ids))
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

        try:
            unconverged = read(rows, threads, work)
        except (_core.DataError, _core.OptionError) as error:
            error.args = (spell_parameters(vars(error)["cause"]),)
            raise
        if unconverged:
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

    @classmethod
    def _from_model(cls, model: _core.Model) -> Self:
        classes = classes_of(model)
        encoder = model.encoder()
        parameters = to_parameters(model.options, classes) | recorded_parameters(encoder)
        estimator = cls()
        for name in parameters.keys() & vars(estimator).keys():
            setattr(estimator, name, parameters[name])
        names = np.array(encoder.columns, object) if encoder.has_columns and encoder.named else None
        encoding = Encoding(len(encoder.columns) or model.features, names, encoder)
        estimator._keep_problem(
            Problem(classes, encoding, model.options, model.label, encoding.features)
        )
        estimator._keep_model(model)
        estimator._kept = model
        estimator._loaded = True
        return estimator
