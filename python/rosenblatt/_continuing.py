"""Going on from a model, by `partial_fit` or `warm_start`, with new categories and classes."""

import zlib
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._base import Problem, batch_weights
from rosenblatt._encoding import Encoding, as_features, extend_encoding
from rosenblatt._explain import AdditiveClassifier
from rosenblatt._labels import Classes, ClassIds, class_ids, encode_labels, positions_of
from rosenblatt._parameters import ClassWeight, to_options
from rosenblatt._rows import Features, Rows, read, rows_of
from rosenblatt._threads import thread_limit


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


class ContinuingClassifier(AdditiveClassifier):
    warm_start: bool
    class_weight: ClassWeight

    # Compressed bytes after pickling or `sparsify`.
    _trainer: _core.Trainer | bytes | None = None

    def partial_fit(
        self,
        X: Features,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Runs one epoch over these rows, from the present weights.

        Scaling and the automatic margin follow all the rows so far. The first batch settles the
        kind of each column of a frame, and later ones may bring new categories.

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
        if show := self._epoch_printer():
            for epoch in self.history_:
                show(epoch)
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state if self._trainer is None else state | {"_trainer": self._packed_trainer(0)}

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

    def _own_trainer(self, options: _core.Options) -> _core.Trainer | None:
        """The trainer of the latest call, if it can go on under these options."""
        if (trainer := self._unpacked_trainer()) is not None:
            try:
                trainer.set_options(options)
            except _core.OptionError:  # An option such as `scale` has changed.
                return None
        return trainer

    def _resumed_trainer(self, options: _core.Options) -> _core.Trainer:
        """A trainer that goes on from the present model. It may be the estimator's own."""
        raise NotImplementedError

    def _keep_trainer(self, trainer: _core.Trainer) -> None:
        raise NotImplementedError

    def _keep_run(self, problem: Problem, trainer: _core.Trainer, report: _core.Report) -> None:
        self._keep_problem(problem)
        self._keep_trainer(trainer)
        self._keep_report(report)

    def _is_warm(self) -> bool:
        return self.warm_start and self.__sklearn_is_fitted__()

    def _starting_trainer(self, problem: Problem) -> _core.Trainer:
        """A trainer for a new run, which the estimator does not share."""
        if not self.warm_start or "classes_" not in self.__dict__:
            return _core.Trainer(problem.features, len(problem.classes), problem.options)
        self._check_same_columns(problem)
        self._check_width(problem.encoding.width)
        return self._extended_trainer(problem.classes, problem.encoding, problem.options).copy()

    def _training_rows(self, X: Features, *, first_batch: bool = False) -> tuple[Rows, Encoding]:
        if not self.warm_start or "classes_" not in self.__dict__:
            return super()._training_rows(X, first_batch=first_batch)
        if self._encoding.encoder is None:
            return as_features(X)
        if (extended := self._extended_encoding(X)) is None:
            return rows_of(self._matrix(X)), self._encoding
        return rows_of(extended[0]), extended[1]

    def _extended_encoding(self, X: Features) -> tuple[_core.Matrix, Encoding] | None:
        """None if X cannot bring new features."""
        if self._encoding.keeps_numbers:
            return None
        self._check_columns(X)
        return extend_encoding(self._encoding, X, thread_limit(self.n_jobs))

    def _training_labels(self, y: ArrayLike) -> tuple[Classes, ClassIds]:
        if not self.warm_start:
            return encode_labels(y)
        found, ids = encode_labels(y)
        classes = self._training_classes(found)
        return classes, ids if classes is found else class_ids(found, positions_of(classes))[ids]

    def _training_classes(self, found: Classes) -> Classes:
        """A warm start keeps the classes that the new rows lack."""
        return with_new_classes(self.classes_, found) if self._is_warm() else found

    def _is_balanced(self) -> bool:
        return isinstance(self.class_weight, str) and self.class_weight == "balanced"

    def _check_same_columns(self, problem: Problem) -> None:
        """Weights mean nothing for other columns, even if they are as many."""
        old, new = self.__dict__.get("feature_names_in_"), problem.encoding.names
        if old is not None and new is not None and old.tolist() != new.tolist():
            raise ValueError(
                f"warm_start goes on from a model of the columns {old}, but this data has "
                f"{new}. Give the same columns, or set warm_start=False to start afresh."
            )

    def _extended_trainer(
        self, classes: Classes, encoding: Encoding, options: _core.Options
    ) -> _core.Trainer:
        """The trainer so far, or a copy with room for new classes and features."""
        same_features = (
            self._encoding.encoder is None or encoding.features == self._encoding.features
        )
        if len(classes) == len(self.classes_) and same_features:
            return self._resumed_trainer(options)
        unweighted = to_options(self._algorithm, self.__dict__ | {"class_weight": None}, classes)
        trainer = self._resumed_trainer(self._encoding.with_groups(unweighted)).copy()
        positions = class_ids(self.classes_, positions_of(classes)).tolist()
        features = self._encoding.positions_in(encoding)
        trainer.extend(features, encoding.features, positions, len(classes))
        trainer.set_options(options)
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
        rows, encoding = self._training_rows(X, first_batch=True)
        problem = self._problem(encoding, y, encode_labels(classes)[0])
        ids = class_ids(y, positions_of(problem.classes))
        weights = batch_weights(sample_weight, len(ids))
        trainer = _core.Trainer(problem.features, len(problem.classes), problem.options)
        report = read(rows, problem.options.threads, trainer.learn, ids, weights)
        self._keep_run(problem, trainer, report)

    def _batch_classes(self, classes: ArrayLike) -> Classes:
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
        labels = self.classes_ if classes is None else self._batch_classes(classes)
        try:
            ids = class_ids(y, positions_of(labels))
        except ValueError:
            if classes is not None:
                raise
            labels = with_new_classes(labels, encode_labels(y)[0])
            ids = class_ids(y, positions_of(labels))
        matrix, encoding = self._extended_encoding(X) or (None, self._encoding)
        options = encoding.with_groups(to_options(self._algorithm, self.__dict__, labels))

        weights = None if sample_weight is None else batch_weights(sample_weight, len(ids))

        def learn(rows: _core.Matrix, _threads: int) -> tuple[_core.Trainer, _core.Report]:
            if labels is self.classes_ and matrix is None:
                trainer = self._resumed_trainer(options)
            else:
                trainer = self._extended_trainer(labels, encoding, options)
            return trainer, trainer.learn(rows, ids, weights)

        threads = options.threads
        trainer, report = (
            self._read(X, learn, threads) if matrix is None else learn(matrix, threads)
        )
        self.classes_, self._encoding, self._options = labels, encoding, options
        self._keep_trainer(trainer)
        self._keep_report(report, going_on=True)
