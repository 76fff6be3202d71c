"""A fast, exact perceptron, as scikit-learn estimators."""

import importlib
from types import ModuleType

from rosenblatt import _core
from rosenblatt._after_import import import_after
from rosenblatt._auto import AutoPerceptron
from rosenblatt._kernel import KernelPerceptron
from rosenblatt._load import load
from rosenblatt._max_margin import MaxMarginClassifier
from rosenblatt._perceptron import AveragedPerceptron, Perceptron
from rosenblatt._pocket_and_voted import PocketPerceptron, VotedPerceptron
from rosenblatt._separability import separability
from rosenblatt._trace import trace

__version__ = _core.version
__all__ = [
    "AutoPerceptron",
    "AveragedPerceptron",
    "KernelPerceptron",
    "MaxMarginClassifier",
    "Perceptron",
    "PocketPerceptron",
    "VotedPerceptron",
    "load",
    "separability",
    "trace",
]

import_after("skl2onnx", "rosenblatt._skl2onnx")


def __getattr__(name: str) -> ModuleType:
    # These two need packages that are optional, and slow to import.
    if name in ("dask", "plot"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
