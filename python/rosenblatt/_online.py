"""Linear estimators that keep their trainer, and can start from given weights."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import _core
from rosenblatt._base import Problem
from rosenblatt._continuing import ContinuingClassifier
from rosenblatt._labels import ClassIds, class_names, hyperplane_count
from rosenblatt._linear import LinearClassifier, as_linear
from rosenblatt._parameters import spell_parameters
from rosenblatt._rows import Features, Floats


class OnlineClassifier(ContinuingClassifier, LinearClassifier):
    """Keeps the library's trainer, which knows more than the weights: the average, the scaling,
    and how far the shuffle has come."""

    def fit(  # type: ignore[override]  # The order of the arguments is scikit-learn's.
        self,
        X: Features,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Runs epochs over the rows until a stopping rule ends the run.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Whole numbers, booleans or text.
        coef_init : array-like shaped like `coef_`, optional
            Weights to start from.
        intercept_init : array-like shaped like `intercept_`, optional
        sample_weight : array-like of shape (n_samples,), optional
            Multiplies each row's update.

        Returns
        -------
        self
        """

        def run(
            problem: Problem, matrix: _core.Matrix, ids: ClassIds, weights: Floats | None
        ) -> _core.Report:
            trainer = self._starting_trainer(problem, coef_init, intercept_init)
            report = trainer.fit(matrix, ids, weights, self._epoch_printer())
            self._keep_run(problem, trainer, report)
            return report

        self._train(X, y, sample_weight, run)
        assert isinstance(self._trainer, _core.Trainer)
        if advice := self._trainer.advice:
            warnings.warn(f"{spell_parameters(advice)}.", ConvergenceWarning, stacklevel=2)
        return self

    def sparsify(self) -> Self:
        """Stores `coef_` as a sparse array, which saves memory where most weights are 0."""
        super().sparsify()
        self._trainer = self._packed_trainer(level=1)
        return self

    # After `partial_fit` the weights stay in the trainer until they are asked for, so that a small
    # batch costs little even where the model is wide.

    def _weight_source(self) -> _core.Model | _core.Trainer | None:
        return self._trainer if isinstance(self._trainer, _core.Trainer) else self._kept

    def _sparse_model(self) -> _core.Model | None:
        if "coef_" in self.__dict__ or "intercept_" in self.__dict__:
            return None
        if self._kept is None and isinstance(self._trainer, _core.Trainer) and self._is_wide():
            model = self._trainer.model(class_names(self.classes_))
            self._describe(model)
            self._kept = model
        return self._kept

    def _is_wide(self) -> bool:
        encoding = self._encoding
        return encoding.has_text or encoding.features * len(self.classes_) > _core.largest_dense

    def __getstate__(self) -> dict[str, Any]:
        if self._trainer is not None and not self._sparse_model():
            self._weights()  # Another release can read these, but not the trainer.
        return super().__getstate__()

    def _model(self) -> _core.Model:
        model = super()._model()
        if model is self._kept:
            return model
        if (trainer := self._unpacked_trainer()) is not None:
            trainer.make_resumable(model)
        elif self._kept is not None:
            _core.resume_like(model, self._kept)
        return model

    def _keep_trainer(self, trainer: _core.Trainer) -> None:
        self._trainer, self._kept = trainer, None
        self._drop_weights()

    def _keep_run(self, problem: Problem, trainer: _core.Trainer, report: _core.Report) -> None:
        self._keep_problem(problem)
        self._keep_report(report)
        if self._is_wide():
            self._keep_trainer(trainer)
        else:
            self._trainer = trainer
            self.coef_, self.intercept_ = trainer.weights()

    def _starting_trainer(
        self, problem: Problem, coef: ArrayLike | None = None, intercept: ArrayLike | None = None
    ) -> _core.Trainer:
        if coef is None and intercept is None:
            return super()._starting_trainer(problem)
        if (warm := self._is_warm()) and (coef is None or intercept is None):
            self._check_same_columns(problem)
        shape = hyperplane_count(problem.classes), problem.features
        start = self._weights() if warm else (np.zeros(shape), np.zeros(shape[0]))
        weights, bias = as_linear(
            start[0] if coef is None else coef, start[1] if intercept is None else intercept
        )
        if weights.shape != shape or len(bias) != shape[0]:
            raise ValueError(
                f"this data needs coef_init of shape {shape} and intercept_init of shape "
                f"{shape[:1]}, but the weights to start from have {weights.shape} and {bias.shape}"
            )
        trainer = _core.Trainer(problem.features, len(problem.classes), problem.options)
        trainer.start_from(weights, bias)
        return trainer

    def _resumed_trainer(self, options: _core.Options) -> _core.Trainer:
        """The trainer so far; or a new one from the model, if that cannot go on."""
        trainer = self._own_trainer(options)
        if trainer is None and (self._trainer is not None or self._kept is not None):
            return _core.Trainer(self._model(), options)
        state = self.__dict__
        handed_out = "coef_" in state or "intercept_" in state
        if trainer is not None and (not handed_out or trainer.has_weights(*self._weights())):
            return trainer
        # The user has assigned the weights.
        weights, bias = self._weights()
        if trainer is None or trainer.weights()[0].shape != weights.shape:
            trainer = _core.Trainer(weights.shape[1], len(self.classes_), options)
        else:
            trainer = trainer.copy()
        trainer.start_from(weights, bias)
        return trainer
