"""Training that can go on later: `warm_start`, `partial_fit` and given starting weights."""

import warnings
import zlib
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import _core
from rosenblatt._base import Floats, Problem, as_weights
from rosenblatt._encoding import Encoding
from rosenblatt._labels import (
    Classes,
    ClassIds,
    class_ids,
    class_names,
    encode_labels,
    hyperplane_count,
    positions_of,
)
from rosenblatt._linear import LinearClassifier, as_linear
from rosenblatt._parameters import to_options
from rosenblatt._rows import Features, Rows, read, rows_of


def with_new_classes(known: Classes, found: Classes) -> Classes:
    """The known classes, sorted together with any others among those found."""
    positions = positions_of(known)
    new = found[[label not in positions for label in found.tolist()]]
    if not len(new):
        return known
    kinds = {isinstance(label, str) for label in [*positions, *new.tolist()]}
    if len(kinds) > 1 or len(new) == len(found) == len(known):
        raise ValueError(
            f"the model has the classes {known}, but this data has {found}, which look like other "
            "names for them. Give the same classes, or start afresh with a new estimator."
        )
    return encode_labels(np.concatenate([known, new]))[0]


def batch_weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    weights = as_weights(sample_weight, rows)
    if weights is not None and not weights.any():
        raise ValueError("every sample weight is zero, so there is nothing to learn from")
    return weights


class OnlineClassifier(LinearClassifier):
    """Keeps the library's trainer, which knows more than the weights: the average, the scaling,
    and how far the shuffle has come."""

    warm_start: bool
    class_weight: Any

    # Compressed bytes after pickling or `sparsify`.
    _trainer: _core.Trainer | bytes | None = None

    def fit(  # type: ignore[override]  # The order of the arguments is scikit-learn's.
        self,
        X: Features,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Makes passes over the rows until a stopping rule ends the run.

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
            report = trainer.fit(matrix, ids, weights, self._pass_printer())
            self._keep_run(problem, trainer, report)
            return report

        self._train(X, y, sample_weight, run)
        assert isinstance(self._trainer, _core.Trainer)
        if advice := self._trainer.advice:
            warnings.warn(f"{_core.spell_options(advice)}.", ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(
        self,
        X: Features,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Makes one pass over these rows, from the present weights.

        Scaling and the automatic margin follow all the rows so far.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        classes : array-like, optional
            The first call needs the labels that are known to occur. Later ones are added.
        sample_weight : array-like of shape (n_samples,), optional

        Returns
        -------
        self
        """
        if self.__dict__.get("early_stopping"):
            raise ValueError("early_stopping should be False with partial_fit")
        if "classes_" not in self.__dict__:
            self._learn_first_batch(X, y, classes, sample_weight)
        else:
            self._learn_batch(X, y, classes, sample_weight)
        if show := self._pass_printer():
            show(self.history_[-1])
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
        if self._trainer is None:
            return super().__getstate__()
        if not self._sparse_model():
            self._weights()
        return super().__getstate__() | {"_trainer": self._packed_trainer(level=0)}

    def _training_rows(self, X: Features) -> tuple[Rows, Encoding]:
        if self.warm_start and self._encoding.encoder is not None:
            return rows_of(self._matrix(X)), self._encoding
        return super()._training_rows(X)

    def _model(self) -> _core.Model:
        model = super()._model()
        if (trainer := self._unpacked_trainer()) is not None:
            trainer.make_resumable(model)
        elif self._kept is not None:
            _core.resume_like(model, self._kept)
        return model

    def _training_labels(self, y: ArrayLike) -> tuple[Classes, ClassIds]:
        found, ids = encode_labels(y)
        classes = self._training_classes(found)
        return classes, ids if classes is found else class_ids(found, positions_of(classes))[ids]

    def _training_classes(self, found: Classes) -> Classes:
        """A warm start keeps the classes that the new rows lack."""
        warm = self.warm_start and self.__sklearn_is_fitted__()
        return with_new_classes(self.classes_, found) if warm else found

    def _is_balanced(self) -> bool:
        return isinstance(self.class_weight, str) and self.class_weight == "balanced"

    def _packed_trainer(self, level: int) -> bytes | None:
        if not isinstance(self._trainer, _core.Trainer):
            return self._trainer
        return zlib.compress(self._trainer.save(), level)

    def _unpacked_trainer(self) -> _core.Trainer | None:
        if not isinstance(self._trainer, bytes):
            return self._trainer
        try:
            return _core.Trainer.load(zlib.decompress(self._trainer))
        except _core.DataError:  # Another release pickled it.
            return None

    def _keep_run(self, problem: Problem, trainer: _core.Trainer, report: _core.Report) -> None:
        self._trainer = trainer
        self._keep_problem(problem)
        self._drop_weights()
        if not self._sparse_model():
            self._fetch_weights()
        self._keep_report(report)

    def _starting_trainer(
        self, problem: Problem, coef: ArrayLike | None = None, intercept: ArrayLike | None = None
    ) -> _core.Trainer:
        """A trainer for a new run, which the estimator does not share."""
        warm = self.warm_start and self.__sklearn_is_fitted__()
        if not warm and coef is None and intercept is None:
            return _core.Trainer(problem.features, len(problem.classes), problem.options)

        if warm and (coef is None or intercept is None):
            self._check_same_columns(problem)
        if warm and coef is None and intercept is None:
            return self._extended_trainer(problem.classes, problem.options, shared=False)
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

    def _check_same_columns(self, problem: Problem) -> None:
        """Weights mean nothing for other columns, even if they are as many."""
        old, new = self.__dict__.get("feature_names_in_"), problem.encoding.names
        if old is not None and new is not None and old.tolist() != new.tolist():
            raise ValueError(
                f"warm_start goes on from a model of the columns {old}, but this data has "
                f"{new}. Give the same columns, or set warm_start=False to start afresh."
            )

    def _extended_trainer(
        self, classes: Classes, options: _core.Options, *, shared: bool
    ) -> _core.Trainer:
        """The trainer so far, with room for any new `classes`. It may be the estimator's own only
        if `shared`."""
        if len(classes) == len(self.classes_):
            trainer = self._resumed_trainer(options)
            return trainer if shared else trainer.copy()
        unweighted = self.__dict__ | {"class_weight": None}
        interim = self._encoding.with_groups(to_options(self._algorithm, unweighted, classes))
        trainer = self._resumed_trainer(interim).copy()
        features = self._encoding.features or self._weights()[0].shape[1]
        positions = class_ids(self.classes_, positions_of(classes)).tolist()
        trainer.extend(list(range(features)), features, positions, len(classes))
        trainer.set_options(options)
        return trainer

    def _resumed_trainer(self, options: _core.Options) -> _core.Trainer:
        """The trainer so far; or a new one from the model, if that cannot go on."""
        trainer = self._unpacked_trainer()
        try:
            if trainer is not None:
                trainer.set_options(options)
        except _core.OptionError:  # An option such as `scale` has changed.
            trainer = None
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

    def _learn_first_batch(
        self, X: Features, y: ArrayLike, classes: ArrayLike | None, sample_weight: ArrayLike | None
    ) -> None:
        if classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        if self._is_balanced():
            raise ValueError(
                "class_weight 'balanced' is not supported for partial_fit, as one batch does not "
                "tell the classes' sizes. Pass a dict from sklearn.utils.compute_class_weight."
            )
        rows, encoding = self._training_rows(X)
        problem = self._problem(encoding, y, encode_labels(classes)[0])
        ids = class_ids(y, positions_of(problem.classes))
        weights = batch_weights(sample_weight, len(ids))
        trainer = _core.Trainer(problem.features, len(problem.classes), problem.options)
        report = read(rows, problem.options.threads, trainer.learn, ids, weights)
        self._keep_run(problem, trainer, report)

    def _batch_classes(self, classes: ArrayLike | None) -> Classes:
        if classes is None:
            return self.classes_
        given, known = set(np.asarray(classes).tolist()), set(self.classes_.tolist())
        if not given >= known:
            raise ValueError(
                f"classes={classes!r} is not the same as on the last call: {self.classes_!r}"
            )
        if given == known:
            return self.classes_
        return with_new_classes(self.classes_, encode_labels(classes)[0])

    def _learn_batch(
        self, X: Features, y: ArrayLike, classes: ArrayLike | None, sample_weight: ArrayLike | None
    ) -> None:
        labels = self._batch_classes(classes)
        try:
            ids = class_ids(y, positions_of(labels))
        except ValueError:
            if classes is not None:
                raise
            labels = with_new_classes(labels, encode_labels(y)[0])
            ids = class_ids(y, positions_of(labels))
        options = self._encoding.with_groups(to_options(self._algorithm, self.__dict__, labels))

        def learn(matrix: _core.Matrix, _threads: int) -> tuple[_core.Trainer, _core.Report]:
            trainer = self._extended_trainer(labels, options, shared=True)
            return trainer, trainer.learn(matrix, ids, batch_weights(sample_weight, len(ids)))

        self._trainer, report = self._read(X, learn)
        self.classes_ = labels
        self._options = options
        self._kept = None
        self._drop_weights()
        self._keep_report(report, going_on=True)
