"""Probabilities, thresholds, reasons and rare classes, held against NumPy and scikit-learn."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics


def customers(rows, classes, seed=0):
    """Synthetic. `days` matters most, though its weight per unit is tiny; `noise` not at all."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "noise": random.normal(0, 0.001, rows).round(7),
            "days": random.normal(2000, 500, rows).round(),
            "plan": random.choice(["basic", "plus", "pro"], rows, p=[0.6, 0.3, 0.1]),
        }
    )
    urge = (frame["days"] - 2000) / 200 + 2 * (frame["plan"] == "plus") + random.logistic(size=rows)
    cuts = [4.5] if classes == 2 else [-1, 3]
    return frame.assign(left=np.array(["no", "yes", "zealous"])[np.digitize(urge, cuts)])


@pytest.fixture(params=[2, 3])
def classes(request):
    return request.param


def write_data(folder, classes):
    train, test = customers(3000, classes), customers(2000, classes, seed=1)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    return train, test


def predicted(rosenblatt, *arguments):
    text = rosenblatt("predict", "m.json", *arguments).stdout
    return pd.read_csv(io.StringIO(text), dtype=str).apply(
        lambda column: column if column.name == "prediction" else column.map(float)
    )


@pytest.mark.parametrize("algorithm", ["auto", "averaged"])
def test_contributions_add_up_to_the_score(rosenblatt, tmp_path, classes, algorithm):
    write_data(tmp_path, classes)
    rosenblatt("train", "train.csv", "--algorithm", algorithm, "-o", "m.json")
    table = predicted(rosenblatt, "test.csv", "--explain")
    parts = table[["contribution_noise", "contribution_days", "contribution_plan"]]
    names = ["score" if classes == 2 else f"score_{name}" for name in table["prediction"]]
    scores = [table.at[row, name] for row, name in enumerate(names)]
    np.testing.assert_allclose(table["base_score"] + parts.sum(axis=1), scores, atol=1e-9)

    result = rosenblatt.json("predict", "m.json", "test.csv", "--explain")
    assert result["columns"] == ["noise", "days", "plan"]
    assert result["contributions"] == parts.to_numpy().tolist()
    assert result["base_scores"] == table["base_score"].tolist()


@pytest.mark.parametrize("algorithm", ["averaged", "plain", "pocket", "kernel --kernel linear"])
def test_importance_is_the_spread_of_a_contribution(rosenblatt, tmp_path, algorithm):
    write_data(tmp_path, 2)
    rosenblatt("train", "train.csv", "--algorithm", *algorithm.split(), "-o", "m.json")
    table = predicted(rosenblatt, "train.csv", "--explain")
    ranked = rosenblatt.json("inspect", "m.json")["importances"]
    assert len(ranked) == 3
    for item in ranked:
        contribution = table["contribution_" + item["column"]]
        assert item["importance"] == pytest.approx(contribution.std(ddof=0), rel=1e-6)
        assert contribution.mean() == pytest.approx(0, abs=1e-6 * ranked[0]["importance"])


@pytest.mark.parametrize("algorithm", ["auto", "averaged"])
def test_columns_rank_by_effect_not_by_weight(rosenblatt, tmp_path, classes, algorithm):
    write_data(tmp_path, classes)
    rosenblatt("train", "train.csv", "--algorithm", algorithm, "-o", "m.json")
    ranked = rosenblatt.json("inspect", "m.json")["importances"]
    assert [item["column"] for item in ranked] == ["days", "plan", "noise"]
    text = rosenblatt("inspect", "m.json").stdout
    assert text.index("  days") < text.index("  plan") < text.index("  noise")


def test_a_format_1_model_is_explained_but_not_ranked(rosenblatt, examples):
    model = examples.parent / "tests/fixtures/models/averaged.json"
    assert rosenblatt.json("inspect", model)["importances"] == []
    assert "cannot be ranked" in rosenblatt("inspect", model).stdout
    result = rosenblatt.json("predict", model, examples / "plants.csv", "--explain")
    totals = np.sum(result["contributions"], axis=1) + result["base_scores"]
    np.testing.assert_allclose(totals, np.max(result["scores"], axis=1))


def test_figures_equal_scikit_learns(rosenblatt, tmp_path, classes):
    truth = write_data(tmp_path, classes)[1]["left"]
    trained = rosenblatt.json("train", "train.csv", "--test", "test.csv", "-o", "m.json")
    table = predicted(rosenblatt, "test.csv", "--probabilities")
    names = trained["classes"]
    p = table[[f"probability_{name}" for name in names]].to_numpy()
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert table["prediction"].tolist() == [names[k] for k in p.argmax(axis=1)]
    assert (
        rosenblatt.json("predict", "m.json", "test.csv", "--probabilities")["probabilities"]
        == p.tolist()
    )

    rare = truth.value_counts().idxmin()
    is_rare, said_rare = truth == rare, table["prediction"] == rare
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, table["prediction"]),
        "auc": metrics.roc_auc_score(truth, p[:, 1] if classes == 2 else p, multi_class="ovr"),
        "log_loss": metrics.log_loss(truth, p),
        "rare_class": rare,
        "rare_precision": metrics.precision_score(is_rare, said_rare),
        "rare_recall": metrics.recall_score(is_rare, said_rare),
    }
    result = rosenblatt.json("evaluate", "m.json", "test.csv")
    assert {key: result[key] for key in expected} == pytest.approx(expected)
    assert {key: trained["test_" + key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize("rare", ["yes", "a"])
def test_a_threshold_is_saved_overridden_and_tabulated(rosenblatt, tmp_path, rare):
    for name, frame in zip(["train.csv", "test.csv"], write_data(tmp_path, 2), strict=True):
        frame.replace("yes", rare).to_csv(tmp_path / name, index=False)
    truth = pd.read_csv(tmp_path / "test.csv")["left"]
    positive = rosenblatt.json("train", "train.csv", "--threshold", 0.25, "-o", "m.json")[
        "classes"
    ][1]
    assert json.loads((tmp_path / "m.json").read_text())["threshold"] == 0.25
    for flags, threshold in [([], 0.25), (["--threshold", 0.8], 0.8)]:
        table = predicted(rosenblatt, "test.csv", "--probabilities", *flags)
        p = table[f"probability_{positive}"]
        assert ((table["prediction"] == positive) == (p >= threshold)).all()
        result = rosenblatt.json("evaluate", "m.json", "test.csv", *flags)
        assert result["accuracy"] == pytest.approx((table["prediction"] == truth).mean())
        assert threshold in [row["threshold"] for row in result["thresholds"]]
        for row in result["thresholds"]:
            said_rare = (p >= row["threshold"]) == (positive == rare)
            assert row["recall"] == pytest.approx(metrics.recall_score(truth == rare, said_rare))


@pytest.mark.parametrize(
    ("flags", "kind"), [([], "holdout"), (["--holdout", 0.3], "holdout"), (["--cv", 3], "cv")]
)
def test_held_out_figures_heed_the_threshold(rosenblatt, tmp_path, flags, kind):
    write_data(tmp_path, 2)
    usual = rosenblatt.json("train", "train.csv", *flags)
    eager = rosenblatt.json("train", "train.csv", *flags, "--threshold", 0.1)
    [foreseen] = [row for row in usual[f"{kind}_thresholds"] if row["threshold"] == 0.1]
    assert eager[f"{kind}_rare_recall"] == foreseen["recall"] > usual[f"{kind}_rare_recall"]
    assert eager[f"{kind}_accuracy"] == foreseen["accuracy"]


def test_what_a_model_cannot_give_is_refused_before_any_output(rosenblatt, tmp_path):
    write_data(tmp_path, 3)
    assert "--positive" in rosenblatt.error("train", "train.csv", "--threshold", 0.3, status=2)
    call = ["train", "train.csv", "--algorithm", "voted", "--epochs", 1]
    assert "--algorithm auto" in rosenblatt.error(*call, "--threshold", 0.3, status=2)
    rosenblatt(*call, "-o", "m.json")
    for flag in ["--probabilities", "--explain"]:
        result = rosenblatt("predict", "m.json", "test.csv", flag, status=2)
        assert "--algorithm auto" in result.stderr
        assert result.stdout == ""


def test_a_model_that_predicts_one_class_says_so_first(rosenblatt, tmp_path):
    (tmp_path / "d.csv").write_text(
        "x,y\n" + "".join(f"{i % 7},{'fraud' if i % 50 == 0 else 'fine'}\n" for i in range(1400))
    )
    for call in [["train", "d.csv", "-o", "m.json"], ["evaluate", "m.json", "d.csv"]]:
        assert "only one class, 'fine'" in rosenblatt(*call).stdout.splitlines()[0]
        assert "only one class, 'fine'" in rosenblatt.json(*call)["notes"][0]


def test_the_default_leads_with_unseen_rows(rosenblatt, tmp_path):
    write_data(tmp_path, 2)
    text = rosenblatt("train", "train.csv", "--report", "r.html", "-o", "m.json").stdout
    unseen = rosenblatt.json("evaluate", "m.json", "test.csv")["accuracy"]
    assert float(text.split()[1].rstrip("%")) / 100 == pytest.approx(unseen, abs=0.03)
    assert "separable" not in text
    assert "plateau" not in text
    assert "days" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    "flags", ["--no-scale", "--penalty l2", "--init-w 1,1", "--order cyclic", "--from a.json"]
)
def test_a_linear_option_alone_means_averaged(rosenblatt, examples, flags):
    call = ["train", examples / "book.csv"]
    rosenblatt(*call, "--algorithm", "averaged", "-o", "a.json")
    call += [*flags.split(), "-o", "-"]
    assert rosenblatt(*call).stdout == rosenblatt(*call, "--algorithm", "averaged").stdout
