"""`rosenblatt.plot`. The library's tests check the geometry; these check what gets drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_circles
from sklearn.exceptions import NotFittedError

import rosenblatt
from rosenblatt import plot

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


@pytest.fixture
def ax():
    return Figure().subplots()


def drawn(ax, role):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == role]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_books_line(ax):
    assert plot.model(rosenblatt.Perceptron(shuffle=False).fit(X, Y), X, Y, ax=ax) is ax
    assert [points.tolist() for points in drawn(ax, "points")] == [[[1, 1]], [[3, 3], [4, 3]]]
    assert drawn(ax, "boundary")[0].sum(axis=1) == pytest.approx([3, 3])
    assert legend(ax) == ["-1", "1", "boundary"]


def test_a_kernel_region_is_painted_with_its_hole(ax):
    rows, labels = make_circles(100, factor=0.4, noise=0.03, random_state=0)
    plot.model(rosenblatt.KernelPerceptron().fit(rows, labels), rows, labels, ax=ax)
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]

    def colour(x, y):
        column, row = ax.transData.transform((x, y)).astype(int)
        return pixels[row, column, :3].tolist()

    # White under 11% of the first class's blue, and of the second's orange.
    assert colour(0.88, 0.88) == pytest.approx([227, 239, 247], abs=2)
    assert colour(0.1, 0.1) == pytest.approx([252, 244, 227], abs=2)


@pytest.mark.filterwarnings("error")
def test_names_stay_text_and_columns_go_by_name(ax):
    frame = pd.DataFrame({"$a^$": [3, 4, 1], "b": [3, 3, 1], "c": [0, 5, 0]})
    labels = ["_x", "_x", "$\\no$"]
    plot.model(rosenblatt.Perceptron().fit(frame, labels), frame, labels, columns=["c", 0], ax=ax)
    FigureCanvasAgg(ax.figure).draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c", "$a^$")
    assert legend(ax)[:2] == ["$\\no$", "_x"]


def test_labels_that_the_model_lacks_are_mistakes(ax):
    plot.model(rosenblatt.Perceptron().fit(X, Y), X, [1, 7, -1], ax=ax)
    assert drawn(ax, "mistakes")[0].tolist() == [[4, 3]]
    assert legend(ax)[:3] == ["-1", "1", "7"]


def test_learning_curve(ax):
    with pytest.raises(NotFittedError):
        plot.learning_curve(rosenblatt.Perceptron(), ax=ax)
    plot.learning_curve(rosenblatt.Perceptron(shuffle=False).fit(X, Y), ax=ax)
    assert drawn(ax, "updates")[0][:, 1] * 3 / 100 == pytest.approx([2, 1, 1, 2, 1, 0])


def test_one_update_of_a_trace(ax):
    run = rosenblatt.trace(X, Y)
    plot.trace(run, 3, ax=ax)
    assert drawn(ax, "before")[0].sum(axis=1) == pytest.approx([0, 0], abs=1e-12)
    assert drawn(ax, "boundary")[0].sum(axis=1) == pytest.approx([1, 1])
    assert drawn(ax, "corrected")[0].tolist() == [[1, 1]]
    with pytest.raises(ValueError, match="no update 8"):
        plot.trace(run, 8, ax=ax)


def test_the_witness_of_xor(ax):
    plot.separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], ax=ax)
    assert len(drawn(ax, "witness")[0]) == 4
    assert drawn(ax, "common-point")[0] == pytest.approx(np.full((2, 2), 0.5))
