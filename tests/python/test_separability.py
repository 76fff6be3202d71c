"""`separability` and `MaxMarginClassifier`, as their users call them."""

import pickle
import signal
import time

import numpy as np
import pandas as pd
import pytest
from exact_geometry import check_evidence
from scipy import sparse
from sklearn.svm import SVC

from rosenblatt import MaxMarginClassifier, separability

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def six_digits(value):
    return pytest.approx(value, rel=1e-6)


def read(path, **options):
    table = pd.read_csv(path, **({"header": None} | options))
    return table.iloc[:, :-1], table.iloc[:, -1]


def split_by_a_plane(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    return X, X @ rng.standard_normal(columns) > 0.2


def test_the_books_example():
    result = separability(*BOOK)
    assert (result.verdict, result.positive, result.support_rows) == ("separable", 1, [0, 2])
    assert [*result.weights, result.bias] == six_digits([0.5, 0.5, -2])
    assert [result.margin, result.radius, result.gamma] == six_digits([2**0.5, 26**0.5, 2**0.5 / 3])
    assert 117 <= result.novikoff_bound < 117.000001
    assert result.witness is None


def test_xor_has_a_witness():
    result = separability(*XOR)
    assert not result
    assert result.witness == [(0, 0.5), (1, 0.5), (2, 0.5), (3, 0.5)]
    assert result.weights is None
    assert pickle.loads(pickle.dumps(result)).witness == result.witness


def test_sonar(data_folder):
    result = separability(*read(data_folder / "sonar.csv"))
    figures = [result.radius, result.gamma, result.margin]
    assert figures == six_digits([4.05347, 0.001079313, 0.0010804531])


def test_iris_answers_three_questions(data_folder):
    result = separability(*read(data_folder / "iris.csv"), pairs=True)
    setosa, versicolor, virginica = result.classes
    assert [bool(one) for one in result.against_rest.values()] == [True, False, False]
    assert result.against_rest[setosa].margin == six_digits(0.81755577)
    assert [pair for pair, one in result.pairs.items() if not one] == [(versicolor, virginica)]
    assert {term.rival for term in result.joint.witness} == {versicolor, virginica}
    with pytest.raises(ValueError, match="several verdicts"):
        bool(result)


def test_wine(data_folder):
    X, y = read(data_folder / "wine.csv")
    result = separability(X, y)
    assert all(result.against_rest.values())
    assert ((X.to_numpy() @ result.joint.weights.T + result.joint.bias).argmax(1) + 1 == y).all()


def test_mnist(data_folder):
    X, y = read(data_folder / "mnist_5k.csv.gz")
    for digit, gamma in (0, 37.84078), (8, 0.08975616):
        result = separability(X, y, positive=digit)
        assert [result.gamma, result.radius] == pytest.approx([gamma, 3800.31], rel=2e-6)


@pytest.mark.parametrize("name", ["ionosphere.csv", "banknote_authentication.csv", "spambase.data"])
def test_real_data_that_cannot_be_separated(data_folder, name):
    X, y = read(data_folder / name, skiprows=int(name == "spambase.data"))
    result = separability(X, y)
    assert not result
    check_evidence(result, X.to_numpy(), y.to_numpy() == result.positive)


def test_the_widest_margin_is_that_of_libsvm():
    X, y = split_by_a_plane(60, 5)
    ours, theirs = MaxMarginClassifier().fit(X, y), SVC(kernel="linear", C=1e9, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-4)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-4)
    assert ours.support_.tolist() == sorted(theirs.support_)
    assert ours.margin_ == separability(X, y).margin


def test_the_widest_margin_fails_with_the_witness():
    with pytest.raises(ValueError, match=r"not separable.*rows 0, 1, 2, 3"):
        MaxMarginClassifier().fit(*XOR)


def test_storage_and_threads_change_no_bit():
    X, y = split_by_a_plane(80_000, 16)
    X = np.where(np.abs(X) > 1, X, 0).astype(np.float32)
    y = X[:, :8].sum(axis=1) > X[:, 8:].sum(axis=1) + 0.1
    expected = separability(X.astype(float), y, n_jobs=1)
    for rows in X, np.asfortranarray(X), sparse.csr_array(X):
        result = separability(rows, y, n_jobs=2)
        assert result.weights.tolist() == expected.weights.tolist()
        assert (result.gamma, result.support_rows) == (expected.gamma, expected.support_rows)


def test_a_limit_leaves_the_verdict_undecided_with_a_true_bound():
    X, y = split_by_a_plane(2000, 30)
    result = separability(X, y, time_limit=1e-9)
    assert (result.verdict, result.limit) == ("undecided", "time")
    assert separability(X, y).margin <= result.margin_upper_bound < np.inf
    with pytest.raises(ValueError, match="undecided"):
        bool(result)


@pytest.mark.parametrize("classes", [2, 5])
def test_ctrl_c_stops_a_long_search(classes):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((5000, 2500), np.float32), rng.integers(classes, size=5000)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            separability(X, y, time_limit=120)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert time.monotonic() - start < 60


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([[1], [np.nan]], [0, 1], {}, "NaN"),
        ([[1], [np.inf]], [0, 1], {}, "inf"),
        ([[1], [2]], [0, 0], {}, "two classes"),
        ([[1], [2]], [0, 1, 1], {}, "3"),
        ([[1], [2]], [0, 1], {"positive": 2}, "not among the classes"),
        ([[1], [2]], [0, 1], {"positive": 1, "pairs": True}, "different questions"),
        ([[1], [2]], [0, 1], {"time_limit": 0}, "time limit"),
        ([[1], [2]], [0, 1], {"memory_mb": -1}, "memory limit"),
    ],
)
def test_bad_input_is_refused(X, y, options, cause):
    with pytest.raises(ValueError, match=cause):
        separability(X, y, **options)
