"""Reads a model file."""

import os

from rosenblatt import _core
from rosenblatt._auto import AutoPerceptron
from rosenblatt._base import Classifier
from rosenblatt._kernel import KernelPerceptron
from rosenblatt._max_margin import MaxMarginClassifier
from rosenblatt._perceptron import AveragedPerceptron, Perceptron
from rosenblatt._pocket_and_voted import PocketPerceptron, VotedPerceptron

_ESTIMATORS: tuple[type[Classifier], ...] = (
    AutoPerceptron,
    AveragedPerceptron,
    KernelPerceptron,
    MaxMarginClassifier,
    Perceptron,
    PocketPerceptron,
    VotedPerceptron,
)


def load(path: str | os.PathLike[str]) -> Classifier:
    """Reads a model that `save` or the `rosenblatt` command wrote.

    A model that the command trained on a table predicts on a data frame with the same columns. It
    finds them by name, and deals with categories and blanks as the command does.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    A fitted estimator of the model's algorithm.

    Raises
    ------
    ValueError
        If the file is damaged, cut off, or from a newer release.
    OSError
        If it cannot be read.

    Examples
    --------
    >>> from rosenblatt import Perceptron, load
    >>> Perceptron().fit([[0], [1]], ["no", "yes"]).save("model.json")
    >>> load("model.json").predict([[1]]).tolist()
    ['yes']
    """
    os.stat(path)  # For the precise kind of OSError, such as FileNotFoundError.
    model = _core.Model.load(os.path.abspath(path))
    by_algorithm = {estimator._algorithm: estimator for estimator in _ESTIMATORS}
    return by_algorithm[model.options.algorithm]._from_model(model)
