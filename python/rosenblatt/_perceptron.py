"""The primal perceptron, with its two sets of defaults."""

from rosenblatt._online import OnlineClassifier
from rosenblatt._parameters import (
    Auto,
    ClassWeight,
    Columns,
    Missing,
    Multiclass,
    Order,
    Penalty,
    RandomState,
    defaults,
)

_PLAIN = defaults("plain")
_AVERAGED = defaults("averaged")


class Perceptron(OnlineClassifier):
    """The textbook's perceptron, in place of `sklearn.linear_model.Perceptron`.

    Wherever `y * (w . x + b) <= margin`, it adds `eta0 * y * x` to w and `eta0 * y` to b. With
    `shuffle=False, tol=None` its weights are scikit-learn's, bit for bit. For accuracy on data
    that no hyperplane separates, prefer `AveragedPerceptron`.

    Parameters
    ----------
    penalty : {"l2", "l1", "elasticnet"} or None
        Shrinks the weights, but not the intercept, at every step, which is one look at one row.
    alpha : float
        Strength of the penalty.
    l1_ratio : float
        Share of L1 in the elastic net.
    fit_intercept : bool
    intercept_rate : float
        The intercept learns at `eta0` times this. scikit-learn uses 0.01 on sparse rows.
    max_iter : int or None
        Most epochs. None is 1000, except with `tol="auto"`, which needs no limit.
    tol : "auto", float or None
        An epoch without an update always ends the run. Besides that, "auto" is patient on small
        data and stops at a plateau on large data; a number stops when the mean loss no longer falls
        by this much, as in scikit-learn; None runs all `max_iter` epochs.
    shuffle : bool
        Take the rows in a new order in each epoch.
    verbose : int
        Print a line for each epoch.
    eta0 : float
        Learning rate.
    n_jobs : int or None
        Most threads; -1 is one for each core. None takes the cores that are free: all, but only a
        worker's share inside joblib, Dask or another pool. The model does not depend on it.
    random_state : int, RandomState, Generator or None
        Seed of the shuffle and the validation split. An int acts as the command's `--seed`.
    early_stopping : bool
        Set some rows aside, and stop when their accuracy no longer rises.
    validation_fraction : float
        Share of the rows that `early_stopping` sets aside.
    n_iter_no_change : int
        Epochs in a row without progress that end a run.
    class_weight : dict, "balanced" or None
        Multiplies the updates on each class's rows.
    warm_start : bool
        Make `fit` go on from the present model.
    order : {"shuffle", "cyclic", "restart", "random"} or None
        Overrides `shuffle`. "restart" returns to the first row after each update, and "random"
        draws rows with replacement.
    margin : float or "auto"
        Update also on rows that are right by no more than this. "auto" is `eta0` times the mean of
        `|x|**2 + 1` over the rows, after any scaling.
    multiclass : {"ovr", "joint"}
        Train each class against the rest, or update the true class and its strongest rival.
    scale : bool
        Bring the features to a common scale while training. `coef_` is still in X's own units.
    average : bool
        Use the mean of the weights over all steps, not the last ones.
    max_updates, max_steps : int or None
        Stop after this many updates, or steps.
    working_copy : bool
        Allow a copy of X, a quarter of its size, where that is faster. The model is the same.
    categorical, numeric, text : column or list of columns, by name or position from 0
        Read these as categories, as numbers or as prose, and never leave them out as identifiers.
        The kinds of the other columns are worked out as the command does it.
    ignore : column or list of columns
        Leave these out.
    missing : value or list of values
        What stands for a blank, in place of "NA", "?" and the like. Nulls and NaN always do.
    day_first : bool or None
        Whether a date such as 3/4/2020 has the day first. By default the column's values tell.
    verbatim : bool
        Take categories as they are written, however alike or numerous they are.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) for two classes, otherwise (n_classes, n_features)
    intercept_ : ndarray of shape (1,) or (n_classes,)
    classes_ : ndarray of shape (n_classes,)
    converged_ : bool
        Whether a whole epoch made no update.
    stop_reason_ : str
        "converged", "plateau", "cycle", "validation", "max_epochs", "max_updates" or "max_steps".
    n_iter_ : int
        Epochs run.
    n_updates_ : int
        Updates made, over all classes.
    t_ : float
        Steps made, plus 1.
    history_ : list
        For each epoch: its `steps`, `updates`, `loss` and `validation_accuracy`.
    notes_ : list of str
        What was left out of the training table, or filled in.
    n_features_in_ : int
        The columns of X. `get_feature_names_out` names the features that they became.
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    Example 2.1 of Li Hang's *Statistical Learning Methods*:

    >>> from rosenblatt import Perceptron
    >>> model = Perceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_
    (array([[1., 1.]]), array([-3.]))
    >>> model.n_updates_, model.stop_reason_
    (7, 'converged')
    """

    _algorithm = "plain"
    # As in scikit-learn, a frame of numbers gets a weight for each column.
    _uses_every_number = True

    def __init__(
        self,
        *,
        penalty: Penalty | None = None,
        alpha: float = _PLAIN["alpha"],
        l1_ratio: float = _PLAIN["l1_ratio"],
        fit_intercept: bool = _PLAIN["fit_intercept"],
        intercept_rate: float = _PLAIN["intercept_rate"],
        max_iter: int | None = _PLAIN["max_iter"],
        tol: float | Auto | None = _PLAIN["tol"],
        shuffle: bool = _PLAIN["shuffle"],
        verbose: int = 0,
        eta0: float = _PLAIN["eta0"],
        n_jobs: int | None = None,
        random_state: RandomState = _PLAIN["random_state"],
        early_stopping: bool = False,
        validation_fraction: float = _PLAIN["validation_fraction"],
        n_iter_no_change: int = _PLAIN["n_iter_no_change"],
        class_weight: ClassWeight = None,
        warm_start: bool = False,
        order: Order | None = None,
        margin: float | Auto = _PLAIN["margin"],
        multiclass: Multiclass = _PLAIN["multiclass"],
        scale: bool = _PLAIN["scale"],
        average: bool = _PLAIN["average"],
        max_updates: int | None = None,
        max_steps: int | None = None,
        working_copy: bool = _PLAIN["working_copy"],
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())


class AveragedPerceptron(OnlineClassifier):
    """The recommended linear classifier, which needs neither scaled input nor tuning.

    It is `Perceptron` with other defaults: `scale=True`, `margin="auto"`, `average=True` and
    `multiclass="joint"`. See there for the parameters and attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.model_selection import cross_val_score
    >>> from rosenblatt import AveragedPerceptron
    >>> X, y = load_wine(return_X_y=True)
    >>> bool(cross_val_score(AveragedPerceptron(), X, y).mean() > 0.95)
    True
    """

    _algorithm = "averaged"

    def __init__(
        self,
        *,
        penalty: Penalty | None = None,
        alpha: float = _AVERAGED["alpha"],
        l1_ratio: float = _AVERAGED["l1_ratio"],
        fit_intercept: bool = _AVERAGED["fit_intercept"],
        intercept_rate: float = _AVERAGED["intercept_rate"],
        max_iter: int | None = _AVERAGED["max_iter"],
        tol: float | Auto | None = _AVERAGED["tol"],
        shuffle: bool = _AVERAGED["shuffle"],
        verbose: int = 0,
        eta0: float = _AVERAGED["eta0"],
        n_jobs: int | None = None,
        random_state: RandomState = _AVERAGED["random_state"],
        early_stopping: bool = False,
        validation_fraction: float = _AVERAGED["validation_fraction"],
        n_iter_no_change: int = _AVERAGED["n_iter_no_change"],
        class_weight: ClassWeight = None,
        warm_start: bool = False,
        order: Order | None = None,
        margin: float | Auto = _AVERAGED["margin"],
        multiclass: Multiclass = _AVERAGED["multiclass"],
        scale: bool = _AVERAGED["scale"],
        average: bool = _AVERAGED["average"],
        max_updates: int | None = None,
        max_steps: int | None = None,
        working_copy: bool = _AVERAGED["working_copy"],
        categorical: Columns = None,
        numeric: Columns = None,
        text: Columns = None,
        ignore: Columns = None,
        missing: Missing = None,
        day_first: bool | None = None,
        verbatim: bool = False,
    ) -> None:
        self._keep_parameters(locals())
