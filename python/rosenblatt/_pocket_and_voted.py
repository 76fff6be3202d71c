"""Two ways to a steady model on data that no hyperplane separates."""

from rosenblatt._base import Classifier
from rosenblatt._linear import LinearClassifier
from rosenblatt._parameters import Auto, ClassWeight, Columns, Missing, Order, RandomState, defaults

_POCKET = defaults("pocket")
_VOTED = defaults("voted")


class PocketPerceptron(LinearClassifier):
    """The plain perceptron, keeping the weights that made the fewest training errors.

    Its parameters and attributes mean what they do in `Perceptron`. Several classes are each
    trained against the rest. With `class_weight` or `sample_weight`, an error counts as much as
    its row weighs.

    Examples
    --------
    No line puts the stray last row on its own side, and the pocket gets all the others right:

    >>> from rosenblatt import PocketPerceptron
    >>> X, y = [[0], [1], [2], [3], [4], [5], [4.5]], [0, 0, 0, 1, 1, 1, 0]
    >>> PocketPerceptron().fit(X, y).predict(X).tolist()
    [0, 0, 0, 1, 1, 1, 1]
    """

    _algorithm = "pocket"

    def __init__(
        self,
        *,
        fit_intercept: bool = _POCKET["fit_intercept"],
        intercept_rate: float = _POCKET["intercept_rate"],
        max_iter: int | None = _POCKET["max_iter"],
        tol: float | Auto | None = _POCKET["tol"],
        shuffle: bool = _POCKET["shuffle"],
        verbose: int = 0,
        eta0: float = _POCKET["eta0"],
        n_jobs: int | None = None,
        random_state: RandomState = _POCKET["random_state"],
        n_iter_no_change: int = _POCKET["n_iter_no_change"],
        class_weight: ClassWeight = None,
        order: Order | None = None,
        margin: float | Auto = _POCKET["margin"],
        scale: bool = _POCKET["scale"],
        max_updates: int | None = None,
        max_steps: int | None = None,
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())


class VotedPerceptron(Classifier):
    """Freund and Schapire's vote over all the weights that the plain perceptron passes through.

    Each votes with the number of steps that it lasted, and `decision_function` is the mean vote,
    from -1 to 1. Prediction takes time in proportion to the updates; `AveragedPerceptron` is about
    as accurate without that cost.

    Its parameters and attributes mean what they do in `Perceptron`, but it has no `coef_`.

    Examples
    --------
    >>> from rosenblatt import VotedPerceptron
    >>> X, y = [[-2], [-1], [1], [2]], ["cold", "cold", "warm", "warm"]
    >>> VotedPerceptron().fit(X, y).predict([[-3], [3]]).tolist()
    ['cold', 'warm']
    """

    _algorithm = "voted"

    def __init__(
        self,
        *,
        fit_intercept: bool = _VOTED["fit_intercept"],
        intercept_rate: float = _VOTED["intercept_rate"],
        max_iter: int | None = _VOTED["max_iter"],
        tol: float | Auto | None = _VOTED["tol"],
        shuffle: bool = _VOTED["shuffle"],
        verbose: int = 0,
        eta0: float = _VOTED["eta0"],
        n_jobs: int | None = None,
        random_state: RandomState = _VOTED["random_state"],
        n_iter_no_change: int = _VOTED["n_iter_no_change"],
        class_weight: ClassWeight = None,
        order: Order | None = None,
        margin: float | Auto = _VOTED["margin"],
        scale: bool = _VOTED["scale"],
        max_updates: int | None = None,
        max_steps: int | None = None,
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())
