"""The separating hyperplane with the widest margin."""

from typing import Any

import numpy as np

from rosenblatt import _core
from rosenblatt._linear import LinearClassifier
from rosenblatt._parameters import Columns, Missing


class MaxMarginClassifier(LinearClassifier):
    """The one separating hyperplane with the widest margin: the hard-margin SVM.

    Several classes are each separated from the rest. Where no hyperplane can do so, `fit` raises a
    ValueError that names the rows that prove it. Rows of sample weight 0 are left out, and other
    weights make no difference.

    Parameters
    ----------
    n_jobs, categorical, numeric, text, ignore, missing, day_first, verbatim
        As in `Perceptron`.

    Attributes
    ----------
    coef_, intercept_, classes_, n_features_in_, feature_names_in_
        As in `Perceptron`. The score of a support row is 1 or -1.
    margin_ : float for two classes, otherwise ndarray of shape (n_classes,)
        The distance from the hyperplane to the nearest row.
    support_ : ndarray for two classes, otherwise a list with one for each class
        Positions of the rows at that distance.

    Examples
    --------
    Example 7.1 of Li Hang's *Statistical Learning Methods*:

    >>> from rosenblatt import MaxMarginClassifier
    >>> model = MaxMarginClassifier().fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_.round(9), model.intercept_.round(9), model.support_
    (array([[0.5, 0.5]]), array([-2.]), array([0, 2]))
    >>> round(model.margin_, 6)
    1.414214
    """

    _algorithm = "max-margin"

    def __init__(
        self,
        *,
        n_jobs: int | None = None,
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def _keep_model(self, model: _core.Model) -> None:
        super()._keep_model(model)
        self._margins = model.margins
        widths = [width for width, _ in self._margins]
        supports = [np.array(rows, np.intp) for _, rows in self._margins]
        self.margin_: Any = widths[0] if len(widths) == 1 else np.array(widths)
        self.support_: Any = supports[0] if len(supports) == 1 else supports

    def _model(self) -> _core.Model:
        model = super()._model()
        model.margins = self._margins
        return model
