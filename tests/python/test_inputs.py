"""Every container gives the same model, and bad input changes nothing."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from rosenblatt import AveragedPerceptron, KernelPerceptron, Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    return rng.poisson(1.0, (60, 5)).astype(float), rng.integers(3, size=60)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


def with_wide_indices(X):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def unsorted_and_repeated(X):
    rows, columns = X.shape
    indices = np.tile(np.arange(columns)[::-1], 2 * rows)
    values = np.tile(X[:, ::-1] / 2, 2).ravel()
    return sparse.csr_matrix((values, indices, np.arange(rows + 1) * 2 * columns), shape=X.shape)


CONTAINERS = {
    "list": lambda X: X.tolist(),
    "fortran": np.asfortranarray,
    "every other row": lambda X: X.repeat(2, axis=0)[::2],
    "every other column": lambda X: X.repeat(2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "masked without gaps": np.ma.array,
    **{
        dtype: lambda X, dtype=dtype: X.astype(dtype)
        for dtype in ["float32", "float16", "longdouble", ">f8", "int64", "uint8", "object"]
    },
    **{
        form: lambda X, form=form: sparse.csr_matrix(X).asformat(form)
        for form in ["csr", "csc", "coo", "lil", "dok", "bsr"]
    },
    "csr of float32": lambda X: sparse.csr_array(X.astype(np.float32)),
    "csr of integers": lambda X: sparse.csr_array(X.astype(int)),
    "csr with 64-bit indices": with_wide_indices,
    "csr, unsorted and repeated": unsorted_and_repeated,
    "pandas": lambda X: pd.DataFrame(X, columns=list("abcde")),
    "pandas, mixed types": lambda X: pd.DataFrame(X).astype({0: "Int64", 1: "float32", 2: "int8"}),
    "pandas, sparse": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "polars": lambda X: pl.DataFrame(X, schema=list("abcde")),
}


def contents(X):
    if sparse.issparse(X) and X.format == "csr":
        return X.data.tolist(), X.indices.tolist(), X.indptr.tolist()
    return (X.toarray() if sparse.issparse(X) else np.asarray(X)).tolist()


@pytest.mark.parametrize("estimator", [Perceptron, AveragedPerceptron])
@pytest.mark.parametrize("container", CONTAINERS)
def test_same_model_from_any_container(counts, container, estimator):
    X, y = counts
    given = CONTAINERS[container](X)
    before = contents(given)
    expected = estimator(max_iter=5).fit(X, y).partial_fit(X, y)
    model = estimator(max_iter=5).fit(given, y).partial_fit(given, y)
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(model.decision_function(given), expected.decision_function(X))
    assert contents(given) == before


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "by_column",
    [
        np.asfortranarray,
        lambda X: np.asfortranarray(X, np.float32),
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype({0: "float32", 1: "int16"}),
        lambda X: pl.DataFrame(X).with_columns(pl.nth(1).cast(pl.Int16)),
    ],
    ids=["fortran", "fortran float32", "pandas", "mixed pandas", "polars"],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_long_columns_score_as_rows_do(noisy, classes, by_column):
    X, y = noisy(rows=40_003, columns=19, classes=classes)
    table = by_column(X)
    model = AveragedPerceptron().fit(table[:300], y[:300])
    with warnings.catch_warnings(action="ignore"):
        expected = model.decision_function(np.ascontiguousarray(table))
        assert_array_equal(model.predict(table), model.predict(np.ascontiguousarray(table)))
    assert_array_equal(model.decision_function(table), expected)
    X[30_000, 4] = np.nan
    with pytest.raises(ValueError, match="row 30000"):
        model.predict(np.asfortranarray(X))


def test_memory_mapped_rows(counts, tmp_path):
    X, y = counts
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(Perceptron().fit(mapped, y).coef_, Perceptron().fit(X, y).coef_)


@pytest.mark.parametrize("container", [np.asarray, np.float32, sparse.csr_array, with_wide_indices])
def test_numpy_makes_no_copy_of_rows(container):
    rng = np.random.default_rng(0)
    X, y = container(rng.normal(size=(2000, 200))), rng.integers(2, size=2000)
    tracemalloc.start()
    Perceptron(max_iter=1).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 200


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_column_names(counts, frame):
    X, y = counts
    table = frame(dict(zip("abcde", X.T, strict=True)))
    model = Perceptron().fit(table, y)
    assert model.feature_names_in_.tolist() == list("abcde")
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[list("edcba")])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize(
    "labels",
    [
        np.array([-5, 3, 2**40]),
        np.array([1, 2, 2**63 + 1], np.uint64),
        np.array([-1, 0, 1], np.int8),
        np.array([-1, 2, 10], np.float32),
        np.array([False, True, True]),
        np.array(["10", "9", "好"]),
        np.array(["b", "a", "c"], object),
        np.array(["b", "a", "c"], np.dtypes.StringDType()),
        np.array([b"a", b"b", b"c"]),
        np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "datetime64[ns]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_as_given(labels):
    X = np.eye(3)
    model = Perceptron().fit(X, labels).partial_fit(X, labels)
    assert_array_equal(model.classes_, np.unique(labels), strict=True)
    assert_array_equal(model.predict(X), labels, strict=True)
    assert_array_equal(KernelPerceptron().fit(X, labels).predict(X), labels, strict=True)


@pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron])
@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_too_few_assigned_classes(estimator, method):
    model = estimator().fit(np.eye(3), [0, 1, 2])
    model.classes_ = model.classes_[:2]
    with pytest.raises(ValueError, match=r"classes|size"):
        getattr(model, method)(np.eye(3))


@pytest.mark.parametrize(
    "series", [pd.Series, pd.Categorical, pl.Series, lambda y: pd.array(y, "string")]
)
def test_labels_in_a_series(series):
    labels = ["b", "c", "a"]
    assert Perceptron().fit(np.eye(3), series(labels)).predict(np.eye(3)).tolist() == labels


def with_value(X, value):
    X = X.copy()
    X[-1, -1] = value
    return X


def damaged(X, part, position, value, form="csr"):
    matrix = sparse.csr_array(X).asformat(form)
    getattr(matrix, part)[position] = value
    return matrix


BAD_ROWS = {
    "nan": (lambda X: with_value(X, np.nan), "NaN"),
    "infinity": (lambda X: with_value(X, -np.inf), "infinit"),
    "sparse nan": (lambda X: sparse.csr_array(with_value(X, np.nan)), "NaN"),
    "masked": (lambda X: np.ma.masked_equal(X, 0), "masked"),
    "one axis": (lambda X: X[:, 0], "2D array"),
    "no rows": (lambda X: X[:0], "0 sample"),
    "text": (lambda X: with_value(X.astype(object), "a"), "'a'"),
    "complex": (lambda X: X + 1j, "Complex"),
    "index too large": (lambda X: damaged(X, "indices", -1, 2**30), "malformed"),
    "negative index": (lambda X: damaged(X, "indices", 20, -(2**30)), "malformed"),
    "falling indptr": (lambda X: damaged(X, "indptr", 30, 1), "malformed"),
    "negative indptr": (lambda X: damaged(X, "indptr", 30, -(2**30)), "malformed"),
    "indptr leaps": (lambda X: damaged(X, "indptr", 30, 2**30), "malformed"),
    "indptr ends too late": (lambda X: damaged(X, "indptr", -1, 2**30), "malformed"),
    "csc index": (lambda X: damaged(X, "indices", -1, 2**30, "csc"), "malformed"),
    "coo index": (lambda X: damaged(X, "row", -1, 2**30, "coo"), "malformed"),
}


def assert_refused(model, method, cause, *arguments, **keywords):
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=cause):
        getattr(model, method)(*arguments, **keywords)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("estimator", [Perceptron, AveragedPerceptron, KernelPerceptron])
@pytest.mark.parametrize("fault", BAD_ROWS)
def test_bad_rows(counts, fault, estimator):
    X, y = counts
    spoil, cause = BAD_ROWS[fault]
    model = estimator(max_iter=2).fit(X, y)
    assert_refused(model, "fit", cause, spoil(X), y)
    assert_refused(model, "predict", cause, spoil(X))
    if estimator is not KernelPerceptron:
        assert_refused(model, "partial_fit", cause, spoil(X), y)
        assert_refused(model.set_params(warm_start=True), "fit", cause, spoil(X), y)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (np.ones(60), "1 class"),
        (np.linspace(0, 1, 60), "continuous"),
        ([0, 1, np.nan] * 20, "NaN"),
        ([0, 1, np.inf] * 20, "infinity"),
        (["a", "b", None] * 20, "missing"),
        (["a", "b", np.nan] * 20, "missing"),
        (("a", "b", np.float32("nan")) * 20, "missing"),
        (np.ma.masked_equal([0, 1, -9] * 20, -9), "masked"),
        (pd.array(["a", "b", None] * 20, "string"), "missing"),
        (np.array(["a", 1] * 30, object), "only numbers or only text"),
        (np.zeros((60, 2)), "1d array"),
        ([0, 1] * 29, "inconsistent numbers of samples"),
        (None, "y is None"),
    ],
)
def test_bad_labels(counts, labels, cause):
    assert_refused(Perceptron().fit(*counts), "fit", cause, counts[0], labels)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1] * 59 + [-1], "negative"),
        ([1] * 59 + [np.nan], "finite"),
        ([1] * 59, "inconsistent"),
        (np.ones((60, 2)), "one axis"),
    ],
)
def test_bad_weights(counts, method, weights, cause):
    assert_refused(Perceptron().fit(*counts), method, cause, *counts, sample_weight=weights)


def test_wrong_width(counts):
    X, y = counts
    model = Perceptron(warm_start=True).fit(X, y)
    assert_refused(model, "predict", "4 features.* expecting 5", X[:, :4])
    assert_refused(model, "partial_fit", "4 features.* expecting 5", X[:, :4], y)
    assert_refused(model, "fit", "X has 4 features", X[:, :4], y)


def test_overflow(counts):
    X, y = counts
    model = Perceptron().fit(X, y)
    assert_refused(model, "fit", "overflow", X * 1e306, y)
    assert_refused(model, "partial_fit", "overflow", X * 1e306, y)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (1e308, "overflow")])
def test_a_small_bad_batch_leaves_a_wide_model_alone(value, cause):
    rows = sparse.csr_array(([1.0] * 4, [7, 9, 7, 7], range(5)), shape=(4, 5000))
    model = Perceptron(shuffle=False).partial_fit(rows, [0, 1, 0, 0], classes=[0, 1])
    rows.data[2:] = value
    assert_refused(model, "partial_fit", cause, rows, [1, 0, 1, 0])


def test_a_failed_first_call_leaves_the_estimator_unfitted(counts):
    X, y = counts
    assert_refused(Perceptron(), "fit", "NaN", with_value(X, np.nan), y)
    assert_refused(Perceptron(), "partial_fit", "not in classes", X, y, classes=[0, 1])
