"""The perceptron behind association units, with probabilities."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt import _core
from rosenblatt._base import Problem
from rosenblatt._continuing import ContinuingClassifier
from rosenblatt._encoding import Encoding
from rosenblatt._labels import Classes, ClassIds, class_names
from rosenblatt._parameters import ClassWeight, Columns, Missing, RandomState
from rosenblatt._rows import Features, Floats


class AutoPerceptron(ContinuingClassifier):
    """The recommended classifier: a raw table in; probabilities and reasons out; nothing to tune.

    Fixed association units before the trained layer let it learn curves and interactions. On text
    and wide sparse rows it is the averaged perceptron. NaN is a blank, in an array too.

    Parameters
    ----------
    threshold : float or None
        Of two classes, predict `classes_[1]` from this probability up. It may be changed after
        `fit`, and is saved with the model.
    class_weight, random_state, n_jobs, verbose, warm_start
        As in `Perceptron`.
    categorical, numeric, text, ignore, missing, day_first, verbatim
        As in `Perceptron`. They overrule what is worked out about a table's columns.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        How far each column moves the score.
    base_score_ : float for two classes, otherwise ndarray of shape (n_classes,)
        What the contributions from `explain` are added to.
    coef_, intercept_ : ndarray
        As in `Perceptron`, but read-only, and only where the model is a hyperplane.
    classes_, n_features_in_, feature_names_in_, notes_
        As in `Perceptron`.

    Examples
    --------
    No hyperplane splits a disc from the ring around it:

    >>> from sklearn.datasets import make_circles
    >>> from rosenblatt import AutoPerceptron
    >>> X, y = make_circles(1000, noise=0.1, factor=0.4, random_state=0)
    >>> model = AutoPerceptron().fit(X, y)
    >>> model.predict_proba([[0, 0], [1, 0]]).round().tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """

    _algorithm = "auto"
    _allows_nan = True

    threshold: float | None

    def __init__(
        self,
        *,
        threshold: float | None = None,
        class_weight: ClassWeight = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
        warm_start: bool = False,
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Features, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Trains a new model or, with `warm_start`, goes on from the present one.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features), or texts
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional

        Returns
        -------
        self
        """

        def run(
            problem: Problem, matrix: _core.Matrix, ids: ClassIds, weights: Floats | None
        ) -> _core.Report:
            trainer = self._starting_trainer(problem)
            report = trainer.fit(matrix, ids, weights, self._epoch_printer())
            self._keep_run(problem, trainer, report)
            return report

        return self._train(X, y, sample_weight, run)

    def predict_proba(self, X: Features) -> Floats:
        """Gives each class's probability, calibrated on rows that the weights had not learnt from.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features), or texts

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """

        def probabilities(rows: _core.Matrix, threads: int) -> Floats:
            result = np.empty((len(rows), len(self.classes_)))
            self._model().probabilities(rows, result, threads)
            return result

        return self._read(X, probabilities)

    @property
    def coef_(self) -> Floats:
        """The weights, where the model is a hyperplane over the features. They are read-only."""
        return self._hyperplanes()[0]

    @property
    def intercept_(self) -> Floats:
        """The bias that goes with `coef_`."""
        return self._hyperplanes()[1]

    def _hyperplanes(self) -> tuple[Floats, Floats]:
        model = super()._model()
        if not model.is_linear:
            raise AttributeError(
                "this model is more than a hyperplane over the features, so it has no coef_ or "
                "intercept_; see feature_importances_ and explain, or use AveragedPerceptron"
            )
        weights, bias = model.weights()
        weights.flags.writeable = bias.flags.writeable = False
        return weights, bias

    def _model(self) -> _core.Model:
        model = super()._model()
        if model.threshold != self.threshold:
            self._check_threshold(len(self.classes_))
            model.threshold = self.threshold
        return model

    def _problem(self, encoding: Encoding, y: object, classes: Classes) -> Problem:
        problem = super()._problem(encoding, y, classes)
        self._check_threshold(len(classes))
        return problem

    def _check_threshold(self, classes: int) -> None:
        threshold: object = self.threshold
        if threshold is None:
            return
        if not isinstance(threshold, Real):
            raise ValueError(f"threshold must be None or a probability, not {threshold!r}")
        if classes > 2:
            raise ValueError(
                f"threshold chooses between two classes, and there are {classes}; set it to None, "
                "or train one class against the rest, with y == label"
            )
        _core.check_threshold(float(threshold), classes)

    def _resumed_trainer(self, options: _core.Options) -> _core.Trainer:
        return self._own_trainer(options) or _core.Trainer(self._model(), options)

    def _keep_trainer(self, trainer: _core.Trainer) -> None:
        self._trainer = trainer
        self._kept = trainer.model(class_names(self.classes_))
        self._describe(self._kept)

    @classmethod
    def _from_model(cls, model: _core.Model) -> Self:
        estimator = super()._from_model(model)
        estimator.threshold = model.threshold
        return estimator
