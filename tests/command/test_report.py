"""The page of `--report`: its figures against scikit-learn's, and its layout in Chromium."""

import csv
import json
import re

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_blobs


def write_table(path, header, X, labels):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([*row, label] for row, label in zip(X.round(1), labels, strict=True))
        csv.writer(file).writerows([header, *rows])


@pytest.fixture
def trained(rosenblatt, tmp_path):
    """Leaves overlapping synthetic classes in data.csv, and in model.json a calibrated model."""

    def make(names, sizes, header=("a", "b", "c", "kind")):
        X, y = make_blobs(sizes, 3, cluster_std=4, center_box=(-6, 6), random_state=1)
        write_table(tmp_path / "data.csv", header, X, np.array(names)[y])
        rosenblatt("train", "data.csv", "--algorithm", "averaged", "-o", "model.json")
        model = json.loads((tmp_path / "model.json").read_text("utf-8"))
        offsets = [0] * (1 if len(names) == 2 else len(names))
        model["calibration"] = {"slope": 0.3, "offsets": offsets}
        (tmp_path / "model.json").write_text(json.dumps(model))
        return np.array(names)[y]

    return make


def report(rosenblatt, tmp_path, *options):
    rosenblatt("evaluate", "model.json", "data.csv", "--report", "report.html", *options)
    return tmp_path / "report.html"


def table_of(page, name):
    card = re.search(rf'(?s)id="{name}".*?</table>', page)[0]
    return [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in card.split("<tr")[2:]]


@pytest.mark.parametrize("sizes", [[500, 60], [60, 500], [200, 150, 40, 90]])
def test_the_measures_are_scikit_learns(rosenblatt, trained, sizes):
    names = list("pqrs"[: len(sizes)])
    y = trained(names, sizes)
    answers = rosenblatt.json("predict", "model.json", "data.csv", "--probabilities")
    p = np.array(answers["probabilities"])
    found = rosenblatt.json("evaluate", "model.json", "data.csv")
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(y, answers["predictions"]),
        "auc": metrics.roc_auc_score(y, p[:, 1] if len(names) == 2 else p, multi_class="ovr"),
        "log_loss": metrics.log_loss(y, p),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("sizes", "rare"), [([500, 60], "q"), ([60, 500], "p")])
def test_other_thresholds_count_the_rare_class(rosenblatt, trained, tmp_path, sizes, rare):
    y = trained(["p", "q"], sizes)
    answers = rosenblatt.json("predict", "model.json", "data.csv", "--probabilities")
    p = np.array(answers["probabilities"])[:, 1]
    page = report(rosenblatt, tmp_path, "--threshold", 0.25).read_text("utf-8")
    rows = table_of(page, "thresholds")
    assert len(rows) >= 10
    assert re.findall(r'<tr aria-current="true"><td>(.*?)<', page) == ["0.25"]
    for threshold, *counts, _, _ in rows:
        flagged, actual = np.where(p >= float(threshold), "q", "p") == rare, y == rare
        expected = [sum(flagged & actual), sum(~flagged & actual), sum(flagged & ~actual)]
        assert list(map(int, counts)) == expected


def test_a_model_that_gives_one_answer_says_so_first(rosenblatt, trained, tmp_path):
    trained(["p", "q"], [500, 60])
    page = report(rosenblatt, tmp_path, "--threshold", 1 - 1e-12).read_text("utf-8")
    assert re.search(r'id="answer"><p><b>This model answers “<bdi>p</bdi>” for every row', page)


def test_rows_of_one_class_or_an_unknown_one_still_get_a_page(rosenblatt, trained, tmp_path):
    trained(["p", "q"], [50, 50])
    (tmp_path / "data.csv").write_text("a,b,c,kind\n1,2,3,p\n2,3,4,z\n")
    page = report(rosenblatt, tmp_path).read_text("utf-8")
    assert [row[:2] for row in table_of(page, "classes")] == [
        [f"<bdi>{name}</bdi>", rows] for name, rows in ("p1", "q0", "z1")
    ]
    assert "ROC curve" not in page
    assert not re.search(r"\b(nan|inf)\b", page)


def open_at(browser, path, width):
    browser.get_log("browser")
    view = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", view)
    browser.get(path.as_uri())


@pytest.fixture
def screen(browser):
    yield browser
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


# Whatever sticks out of the page, or is cut off by the edge of its figure.
OVERFLOWING = """
  const outside = (element, frame) => {
    const [a, b] = [element, frame].map((e) => e.getBoundingClientRect());
    return a.width > 0 && (a.left < b.left - 1 || a.right > b.right + 1);
  };
  const all = (selector) => [...document.querySelectorAll(selector)];
  return [
    ...all(".card, table, h1, li").filter((e) => outside(e, document.body)),
    ...all("figure text").filter((e) => outside(e, e.closest("figure > svg"))),
  ].map((e) => e.textContent);
"""


@pytest.mark.heavy
@pytest.mark.parametrize("classes", [2, 8, 150])
def test_the_page_fits_a_phone_and_a_laptop(rosenblatt, trained, tmp_path, screen, classes):
    trained([f"a_class_with_a_long_name_{k}" for k in range(classes)], [40] * classes)
    path = report(rosenblatt, tmp_path)
    assert path.stat().st_size < 400_000
    for width in (360, 800, 1400):
        open_at(screen, path, width)
        assert screen.execute_script(OVERFLOWING) == []
        assert screen.execute_script("return performance.getEntriesByType('resource')") == []
        assert screen.get_log("browser") == []
    titles = [h.text for h in screen.find_elements("css selector", "figure h3")]
    assert titles[:5] == [
        "Confusion matrix",
        "ROC curve",
        "Precision and recall",
        "Calibration",
        "Importance",
    ]
    assert sorted(titles[5:]) == ["a", "b", "c"]
    assert screen.find_element("id", "answer").rect["y"] < 200


@pytest.mark.heavy
def test_names_stay_text(rosenblatt, trained, tmp_path, screen):
    names, header = ["<i>x</i>", '"><img src=y>'], ["<u>a", "b&amp;", "{c}", "</title><s>"]
    trained(names, [100, 100], header)
    assert sorted(json.loads((tmp_path / "model.json").read_text())["classes"]) == sorted(names)
    open_at(screen, report(rosenblatt, tmp_path), 1400)
    assert screen.find_elements("css selector", "i, img, u, s, script") == []
    text = screen.find_element("tag name", "body").text
    assert [name for name in names + header if name not in text] == []


@pytest.mark.parametrize("rows", ["1,p\n2,q\n", "1,p\n2,q\n3,q\n", "1,p\n2,q\n3,r\n"])
def test_rows_too_few_to_hold_out_get_a_page_that_says_so(rosenblatt, tmp_path, rows):
    rosenblatt("train", "-", "--report", "report.html", stdin="a,y\n" + rows)
    count = len(rows.splitlines())
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"Tested on {count} rows of standard input, too few to hold any out" in page


@pytest.mark.parametrize("huge", [[1e308], [1.7e308, -1.7e308]])
def test_the_largest_doubles_are_drawn(rosenblatt, tmp_path, huge):
    values = [i % 2 + i % 3 / 4 for i in range(60)]
    values[7 : 7 + len(huge)] = huge
    rows = "".join(f"{a},{i % 5},{i % 2}\n" for i, a in enumerate(values))
    rosenblatt("train", "-", "--report", "report.html", stdin="a,b,y\n" + rows)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "What it goes by" in page
    assert "No effects are drawn" not in page
    assert not re.search(r"\b(nan|inf)\b", page)
