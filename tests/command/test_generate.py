"""`rosenblatt generate`, checked with NumPy, SciPy and scikit-learn."""

import io

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC


@pytest.fixture
def generate(rosenblatt):
    def rows(options):
        text = rosenblatt("generate", *options.split()).stdout
        table = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)
        return table[:, :-1], table[:, -1]

    return rows


def test_default_blobs_are_normal_around_their_centres(generate):
    assert generate("blobs")[0].shape == (100, 2)
    X, y = generate("blobs --rows 20000")
    for label, spread in ((-1, 0.4), (1, 0.5)):
        standard = (X[y == label] - label) / spread
        assert stats.kstest(standard.ravel(), "norm").pvalue > 0.01
        assert abs(np.corrcoef(standard.T)[0, 1]) < 0.03


def test_given_centres_and_spreads(generate):
    X, y = generate("blobs -n 9000 --center 0,0,5 --center -3,1,0 --center 2,2,2 --spread 1,0,2")
    for label, centre, spread in ((1, [0, 0, 5], 1), (2, [-3, 1, 0], 0), (3, [2, 2, 2], 2)):
        assert X[y == label].mean(axis=0) == pytest.approx(centre, abs=0.12)
        assert X[y == label].std(axis=0) == pytest.approx([spread] * 3, abs=0.08)


@pytest.mark.parametrize("decimals", [1, 6])
def test_separable_rows_keep_their_margin_after_rounding(generate, decimals):
    X, y = generate(f"separable -n 1000 -d 3 --margin 0.25 --decimals {decimals}")
    widest = SVC(kernel="linear", C=1e6, tol=1e-7).fit(X, y)
    margin = (y * widest.decision_function(X)).min() / np.linalg.norm(widest.coef_)
    assert 0.25 <= margin < (0.27 if decimals == 6 else 0.5)


def test_noise_flips_labels_and_nothing_else(generate):
    X, y = generate("separable -n 20000")
    same, flipped = generate("separable -n 20000 --noise 0.1")
    assert (same == X).all()
    assert (flipped != y).mean() == pytest.approx(0.1, abs=0.01)


def test_xor_and_circles(rosenblatt, generate, examples):
    table = rosenblatt("generate", "xor", "--rows", 4, "--spread", 0).stdout
    assert table.splitlines()[1:] == (examples / "xor.csv").read_text().splitlines()[1:]
    X, y = generate("circles --spread 0")
    assert np.hypot(*X.T) == pytest.approx(np.where(y == 1, 0.5, 1), abs=1e-6)


def test_libsvm_holds_the_same_rows(rosenblatt, generate, tmp_path):
    X, y = generate("blobs -d 5 --decimals 1 --seed 3")
    rosenblatt("generate", "blobs", "-d", 5, "--decimals", 1, "--seed", 3, "-o", "rows.svm")
    sparse, labels = load_svmlight_file(tmp_path / "rows.svm")
    assert (sparse.toarray() == X).all()
    assert (labels == y).all()
    assert (generate("blobs -d 5 --decimals 1 --seed 4")[0] != X).any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("spirals", "circles"),
        ("blobs --rows 0", "rows"),
        ("blobs --center 1,1", "two centers"),
        ("blobs --center 1,1 --center 2", "2 values"),
        ("blobs --center 1e15 --center 0", "fewer decimals"),
        ("blobs --spread 1,2,3", "one spread"),
        ("blobs --spread -1", "at least 0"),
        ("blobs --margin 1", "only separable"),
        ("xor --features 1", "features"),
        ("xor --noise 2", "0 to 1"),
        ("xor -o rows.csv.gz", "gzip"),
    ],
)
def test_bad_usage(rosenblatt, options, cause):
    assert cause in rosenblatt.error("generate", *options.split(), status=2)
