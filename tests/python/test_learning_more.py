"""A model that goes on learning comes close to one trained on all rows at once."""

import json
import pickle

import numpy as np
import pytest
from scipy import sparse

import rosenblatt
from rosenblatt import AveragedPerceptron, Perceptron

DAY = 86_400


def noisy(rows, seed, start=0, days=365):
    """Twelve columns of unlike sizes and a timestamp that means nothing; a rare positive class."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 12))
    y = (X[:, :4].sum(axis=1) + random.normal(size=rows) > 2).astype(int)
    times = 1.7e9 + DAY * (start + days * np.sort(random.random(rows)))
    return np.column_stack([X * 10.0 ** np.arange(-3, 9) + 5, times]), y


def blobs(rows, seed):
    random = np.random.default_rng(seed)
    y = random.integers(4, size=rows)
    centres = np.array([[0, 0, 0], [4, 0, 1], [8, 1, 0], [4, 5, 0]])
    return (centres[y] + random.normal(size=(rows, 3))) * [1, 100, 0.01] + 50, y


@pytest.fixture
def reloaded(tmp_path):
    def reload(model, version=2):
        path = tmp_path / "model.json"
        model.save(path)
        if version == 1:
            document = json.loads(path.read_text()) | {"version": 1}
            del document["rule"]["statistics"], document["rule"]["last"]
            del document["options"]["intercept_rate"]
            path.write_text(json.dumps(document))
        return rosenblatt.load(path)

    return reload


@pytest.fixture(params=["partial_fit", "warm_start"])
def learn(request):
    if request.param == "partial_fit":
        return lambda model, X, y: model.partial_fit(X, y)
    return lambda model, X, y: model.set_params(warm_start=True).fit(X, y)


def assert_level(model, parts, test, points=1):
    X, y = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    assert model.score(*test) > AveragedPerceptron().fit(X, y).score(*test) - points / 100


@pytest.mark.parametrize("version", [None, 1, 2])
@pytest.mark.parametrize("only", [None, 0, 1])
def test_fifty_new_rows_do_no_harm(reloaded, learn, version, only):
    old, (X, y) = noisy(4000, 1), noisy(1000, 2, start=365, days=1)
    keep = np.flatnonzero(y == (y if only is None else only))[:50]
    model = AveragedPerceptron().fit(*old)
    model = learn(reloaded(model, version) if version else model, X[keep], y[keep])
    assert_level(model, [old, (X[keep], y[keep])], noisy(5000, 3, days=400))


def test_many_small_updates_add_up(reloaded, learn):
    days = [noisy(50, day, start=day, days=1) for day in range(80)]
    model = AveragedPerceptron().fit(*days[0])
    for day in days[1:]:
        model = learn(reloaded(model), *day)
    assert_level(model, days, noisy(5000, 99, start=80, days=5))


@pytest.mark.parametrize("size", [1, 100])
def test_batches_in_order_of_time(size):
    X, y = noisy(3000, 4)
    model = AveragedPerceptron()
    for first in range(0, len(y), size):
        model.partial_fit(X[first : first + size], y[first : first + size], classes=[0, 1])
    assert_level(model, [(X, y)], noisy(5000, 5, start=300, days=100))


def test_a_wild_cell_in_an_update_does_no_harm(reloaded, learn):
    old, (X, y) = noisy(1000, 6), noisy(20, 7)
    X[3, 0] = 99_999
    assert_level(learn(reloaded(AveragedPerceptron().fit(*old)), X, y), [old], noisy(5000, 8))


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("new", [0, 1, 2])
@pytest.mark.parametrize("alone", [True, False])
def test_a_new_class_is_taken_in(reloaded, learn, classes, new, alone):
    (X, y), (more_X, more_y), (test_X, test_y) = (blobs(n, n) for n in (3000, 600, 5000))
    old = (y != new) & (y < classes)
    more = more_y == new if alone else more_y < classes
    parts = [(X[old], y[old]), (more_X[more], more_y[more])]
    model = learn(reloaded(AveragedPerceptron().fit(*parts[0])), *parts[1])
    assert model.classes_.tolist() == list(range(classes))
    assert_level(model, parts, (test_X[test_y < classes], test_y[test_y < classes]), points=2)


def test_a_new_class_alone_does_a_model_of_format_1_no_harm(reloaded, learn):
    X, y = blobs(2000, 1)
    old = y % 2 == 0
    model = reloaded(AveragedPerceptron().fit(X[old], y[old]), version=1)
    assert learn(model, X[y == 1], y[y == 1]).score(X[old], y[old]) > 0.98


def test_a_feature_that_was_always_zero_is_learned_at_once(reloaded, learn):
    def with_flag(rows, flagged):
        return np.column_stack([rows[0], flagged]), np.where(flagged, 1, rows[1])

    old = with_flag(noisy(4000, 9), np.zeros(4000))
    new = with_flag(noisy(100, 10), np.arange(100) % 2)
    model = learn(reloaded(AveragedPerceptron().fit(*old)), *new)
    assert_level(model, [old, new], with_flag(noisy(4000, 11), np.arange(4000) % 2))


def test_the_plain_perceptron_goes_on_from_its_last_weights(reloaded):
    X, y = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
    model = reloaded(Perceptron(shuffle=False).partial_fit(X, y, classes=[-1, 1]))
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[2, 2]], [0])
    model.partial_fit(X, y)
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[1, 1]], [-1])


def test_a_pickle_goes_on_with_the_same_bits():
    X, y = noisy(600, 12)
    model = AveragedPerceptron().partial_fit(X[:100], y[:100], classes=[0, 1])
    copy = pickle.loads(pickle.dumps(model))
    for each in (model, copy):
        each.partial_fit(X[100:], y[100:])
    assert copy.coef_.tolist() == model.coef_.tolist()


def test_the_statistics_of_a_wide_model_take_less_room_than_its_weights(tmp_path):
    X = sparse.random_array((500, 100_000), density=0.0005, rng=0, format="csr")
    AveragedPerceptron().fit(X, np.arange(500) % 2).save(tmp_path / "model.json")
    rule = json.loads((tmp_path / "model.json").read_text())["rule"]
    assert len(json.dumps(rule["statistics"])) < len(json.dumps(rule["weights"]))


def test_a_batch_without_weight_is_refused():
    X, y = [[1, 2], [-1, -1]], [1, 0]
    model = Perceptron(penalty="l2", alpha=0.1).partial_fit(X, y, classes=[0, 1])
    before = model.coef_.tolist()
    with pytest.raises(ValueError, match="every sample weight is zero"):
        model.partial_fit(X, y, sample_weight=[0, 0])
    assert model.coef_.tolist() == before


@pytest.mark.parametrize("penalty", [None, "l2"])
def test_a_new_class_among_many_leaves_the_same_bits_for_dense_and_sparse_rows(penalty):
    X = sparse.random_array((160, 14_000), density=0.005, rng=0, format="csr")

    def weights(rows):
        model = Perceptron(penalty=penalty, alpha=1e-3, max_iter=2, tol=None, warm_start=True)
        model.fit(rows, np.arange(160) % 40).fit(rows, np.arange(160) % 41)
        return model.set_params(eta0=0.5).fit(rows, np.arange(160) % 41).coef_

    np.testing.assert_array_equal(weights(X), weights(X.toarray()))
