"""The dual form."""

from typing import Any, Literal

from rosenblatt import _core
from rosenblatt._base import Classifier
from rosenblatt._encoding import Encoding, as_features
from rosenblatt._parameters import (
    Auto,
    ClassWeight,
    Columns,
    Missing,
    Multiclass,
    Order,
    RandomState,
    defaults,
)
from rosenblatt._rows import Features, Rows

_KERNEL = defaults("kernel")


class KernelPerceptron(Classifier):
    """The perceptron's dual form, which can learn curved boundaries.

    The parameters and attributes that are not listed here mean what they do in `Perceptron`.

    Parameters
    ----------
    kernel : {"rbf", "poly", "linear", "precomputed"}
        `exp(-gamma * |x - z|**2)`, `(gamma * x . z + coef0)**degree`, or `x . z`. With
        "precomputed", X holds the kernel's values between its rows and the training rows.
    gamma : float or "auto"
        "auto" follows the spread of the data.
    degree : int
    coef0 : float
    cache_mb : int
        Megabytes of kernel rows to keep while training.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        Positions of the training rows that the model keeps.
    dual_coef_ : ndarray of shape (1, n_support) for two classes, otherwise (n_classes, n_support)
        Alpha times y for each of those rows.
    intercept_ : ndarray of shape (1,) or (n_classes,)
    gamma_ : float
        The gamma in use, which applies to the features after any scaling.

    Examples
    --------
    >>> from rosenblatt import KernelPerceptron
    >>> X, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> KernelPerceptron().fit(X, xor).predict(X).tolist()
    [0, 1, 1, 0]
    """

    _algorithm = "kernel"

    def __init__(
        self,
        *,
        kernel: Literal["rbf", "poly", "linear", "precomputed"] = _KERNEL["kernel"],
        gamma: float | Auto = _KERNEL["gamma"],
        degree: int = _KERNEL["degree"],
        coef0: float = _KERNEL["coef0"],
        cache_mb: int = _KERNEL["cache_mb"],
        average: bool = _KERNEL["average"],
        multiclass: Multiclass = _KERNEL["multiclass"],
        fit_intercept: bool = _KERNEL["fit_intercept"],
        intercept_rate: float = _KERNEL["intercept_rate"],
        max_iter: int | None = _KERNEL["max_iter"],
        tol: float | Auto | None = _KERNEL["tol"],
        shuffle: bool = _KERNEL["shuffle"],
        verbose: int = 0,
        eta0: float = _KERNEL["eta0"],
        n_jobs: int | None = None,
        random_state: RandomState = _KERNEL["random_state"],
        n_iter_no_change: int = _KERNEL["n_iter_no_change"],
        class_weight: ClassWeight = None,
        order: Order | None = None,
        margin: float | Auto = _KERNEL["margin"],
        scale: bool = _KERNEL["scale"],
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _training_rows(self, X: Features, *, first_batch: bool = False) -> tuple[Rows, Encoding]:
        return as_features(X) if self.kernel == "precomputed" else super()._training_rows(X)

    def _keep_model(self, model: _core.Model) -> None:
        super()._keep_model(model)
        self.support_, self.dual_coef_, self.intercept_, self.gamma_ = model.dual_form()
        # The model holds the values that predict, so an edit here would be lost.
        for array in (self.support_, self.dual_coef_, self.intercept_):
            array.flags.writeable = False
