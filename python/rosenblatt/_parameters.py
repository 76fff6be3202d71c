"""From an estimator's parameters to the library's options, which hold the defaults and ranges."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from rosenblatt import _core
from rosenblatt._labels import Classes
from rosenblatt._threads import thread_limit

Auto: TypeAlias = Literal["auto"]
Order: TypeAlias = Literal["shuffle", "cyclic", "restart", "random"]
Multiclass: TypeAlias = Literal["ovr", "joint"]
Penalty: TypeAlias = Literal["l2", "l1", "elasticnet"]
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
Columns: TypeAlias = str | int | Iterable[str | int] | None
Missing: TypeAlias = str | float | Iterable[str | float] | None
Parameters: TypeAlias = dict[str, Any]

# scikit-learn's limit, which holds wherever its stopping rules do.
_SCIKIT_LEARN_MAX_ITER = 1000

_RENAMED = {"eta0": "eta", "fit_intercept": "intercept", "n_iter_no_change": "patience"}
_SAME_NAME = (
    *("alpha", "l1_ratio", "average", "scale", "multiclass", "max_updates", "max_steps"),
    *("kernel", "degree", "coef0", "cache_mb", "intercept_rate", "working_copy"),
)
_SAME_VALUE = _RENAMED | {name: name for name in _SAME_NAME}
_UNSET_IS_AUTO = ("margin", "gamma")
_SCHEDULE = ("shuffle", "order", "max_iter", "tol", "early_stopping", "validation_fraction")
_PLAIN_VALUES = (*_SAME_VALUE, *_UNSET_IS_AUTO, "penalty", *_SCHEDULE)
_ABSENT = object()
_ALL_ABSENT = (_ABSENT,) * len(_PLAIN_VALUES)
_PARAMETER_OF = {option: parameter for parameter, option in _RENAMED.items()} | {
    "epochs": "max_iter",
    "max_epochs": "max_iter",
    "seed": "random_state",
    "validation": "validation_fraction",
}


def to_options(algorithm: str, parameters: Parameters, classes: Classes) -> _core.Options:
    """Checked options from an estimator's attributes, of which any may be absent."""
    class_weight = parameters.get("class_weight")
    balanced = isinstance(class_weight, str) and class_weight == "balanced"
    arguments: tuple[Any, ...] = (
        algorithm,
        thread_limit(parameters["n_jobs"]),
        _seed(parameters.get("random_state", 0)),
        balanced,
        () if class_weight is None or balanced else _class_weights(class_weight, classes),
        *map(parameters.get, _PLAIN_VALUES, _ALL_ABSENT),
    )
    try:
        return _remembered_options(*arguments)
    except TypeError:  # A value has no hash, and will be refused by name.
        return _options(*arguments)


def _options(
    algorithm: str,
    threads: int,
    seed: int,
    balanced: bool,
    weights: tuple[float, ...],
    *values: Any,
) -> _core.Options:
    pairs = zip(_PLAIN_VALUES, values, strict=True)
    parameters = {name: value for name, value in pairs if value is not _ABSENT}
    settings = {
        option: parameters[name] for name, option in _SAME_VALUE.items() if name in parameters
    }
    settings |= {"threads": threads, "seed": seed, "balanced": balanced}
    for name in _UNSET_IS_AUTO:
        if name in parameters:
            settings[name] = None if _is_auto(parameters[name]) else parameters[name]
    if parameters.get("penalty") is not None:
        settings["penalty"] = parameters["penalty"]
    if "max_iter" in parameters:
        _add_schedule(settings, parameters)
    try:
        return _core.Options(algorithm, settings, weights)
    except _core.OptionError as error:
        raise ValueError(spell_parameters(vars(error)["cause"])) from None


def spell_parameters(message: str) -> str:
    """A message from the library, with the estimators' names for the options that it mentions."""
    return _core.spell_options(message, _PARAMETER_OF)


# To make the options takes longer than to learn from a few rows.
_remembered_options = lru_cache(typed=True)(_options)


def to_parameters(options: _core.Options, classes: Classes | None = None) -> Parameters:
    """The inverse of `to_options`, with the parameters of every estimator."""
    settings = options.settings
    parameters = {name: settings[option] for name, option in _SAME_VALUE.items()}
    for name in (*_UNSET_IS_AUTO, "tol"):
        parameters[name] = "auto" if settings[name] is None else settings[name]
    if settings["epochs"] is not None:
        parameters["tol"] = None
    class_weight: ClassWeight = "balanced" if settings["balanced"] else None
    if classes is not None and options.class_weights:
        class_weight = dict(zip(classes.tolist(), options.class_weights, strict=True))
    return parameters | {
        "max_iter": settings["epochs"] or settings["max_epochs"],
        "penalty": None if settings["penalty"] == "none" else settings["penalty"],
        "shuffle": settings["order"] != "cyclic",
        "order": None if settings["order"] in ("shuffle", "cyclic") else settings["order"],
        "random_state": settings["seed"],
        "early_stopping": settings["validation"] > 0,
        "validation_fraction": settings["validation"] or 0.1,
        "class_weight": class_weight,
    }


def defaults(algorithm: str) -> Parameters:
    return to_parameters(_core.Options(algorithm))


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def flag(parameters: Parameters, name: str) -> bool:
    value = parameters.get(name, False)
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _add_schedule(settings: Parameters, parameters: Parameters) -> None:
    """The order of the rows, and when to stop."""
    shuffle = flag(parameters, "shuffle")
    settings["order"] = parameters["order"] or ("shuffle" if shuffle else "cyclic")

    max_iter, tol = parameters["max_iter"], parameters["tol"]
    if max_iter is None and not _is_auto(tol):
        max_iter = _SCIKIT_LEARN_MAX_ITER
    early_stopping = flag(parameters, "early_stopping")
    settings["epochs" if tol is None and not early_stopping else "max_epochs"] = max_iter
    settings["tol"] = None if _is_auto(tol) else tol

    if early_stopping:
        settings["validation"] = fraction = parameters["validation_fraction"]
        if fraction == 0:
            raise ValueError("validation_fraction must be above 0 for early_stopping")
        if tol is None:
            # As in scikit-learn, the rows are still set aside, but never end the run.
            settings["patience"] = max_iter


def _seed(random_state: RandomState) -> int:
    if isinstance(random_state, (int, Integral)):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


def _class_weights(class_weight: object, classes: Classes) -> tuple[float, ...]:
    if not isinstance(class_weight, Mapping) or not all(
        isinstance(weight, Real) for weight in class_weight.values()
    ):
        raise ValueError(
            f"class_weight must be 'balanced', None or a dict of numbers, not {class_weight!r}"
        )
    labels = classes.tolist()
    # A fold may lack a class, but a stray key beside an unweighted class is likely a misspelling.
    unweighted = [label for label in labels if label not in class_weight]
    if unweighted and len(class_weight) > len(labels) - len(unweighted):
        strays = [label for label in class_weight if label not in labels]
        raise ValueError(f"class_weight names {strays}, but the classes are {labels}")
    return tuple(float(class_weight.get(label, 1)) for label in labels)
