"""Many features and classes take memory for the weights in use, or are refused before the work."""

import resource

import pytest

CLASSES = 1000
CAP_MB = 500


@pytest.fixture
def capped(rosenblatt, tmp_path):
    """Writes `data`, in which each class has 60 features of its own: 480 MB as dense weights."""
    rows = (
        f"{k} " + " ".join(f"{1 + j * CLASSES + k}:{1 + (j + k) % 3}" for j in range(60))
        for k in range(CLASSES)
    )
    (tmp_path / "data").write_text(("\n".join(rows) + "\n") * 3)
    return {"preexec_fn": rosenblatt.capped(resource.RLIMIT_AS, CAP_MB)}


@pytest.mark.parametrize("options", ["plain", "averaged", "averaged --penalty l2"])
def test_a_wide_model_trains_predicts_and_goes_on_in_little_memory(rosenblatt, capped, options):
    train = ["train", "data", "--epochs", 4, "--threads", 2]
    rosenblatt(*train, "--algorithm", *options.split(), "-o", "model", **capped)
    rosenblatt(*train, "--from", "model", "-o", "later", **capped)

    for model in ["model", "later"]:
        predicted = rosenblatt("predict", model, "data", "--threads", 2, **capped).stdout.split()
        assert predicted[-CLASSES:] == [str(k) for k in range(CLASSES)]
    assert len(rosenblatt.json("inspect", "later", **capped)["importances"]) == 60 * CLASSES


@pytest.mark.parametrize(
    ("options", "size", "remedy"),
    [
        ("pocket", "1.9 GB", "--algorithm averaged"),
        ("plain --penalty l1", "2.9 GB", "--penalty l2"),
    ],
)
def test_dense_weights_that_cannot_fit_are_refused(rosenblatt, capped, options, size, remedy):
    message = rosenblatt.error("train", "data", "--algorithm", *options.split(), **capped)

    assert f"60,000 features and 1,000 classes needs {size}" in message
    assert remedy in message
