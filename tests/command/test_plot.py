"""The command's SVG files. The library's tests check the geometry in them."""

from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"


class Picture:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.texts = [element.text for element in self.root.iter(SVG + "text") if element.text]

    def layers(self, role):
        return self.root.findall(f".//{SVG}g[@class='{role}']")

    def places(self, role):
        marks = [mark for layer in self.layers(role) for mark in layer]
        return [(float(mark.get("x")), float(mark.get("y"))) for mark in marks]

    def says(self, words):
        return any(words in text for text in self.texts)


@pytest.fixture
def plot(rosenblatt, tmp_path):
    def train_and_plot(data, *options, training=()):
        (tmp_path / "data.csv").write_text(data)
        rosenblatt("train", "data.csv", "-o", "model.json", *training)
        return Picture(rosenblatt("plot", "model.json", "data.csv", *options).stdout)

    return train_and_plot


def test_points_boundary_and_mistakes(rosenblatt, plot):
    picture = plot(rosenblatt("generate", "blobs", "--noise", 0.1).stdout)
    accuracy = rosenblatt.json("evaluate", "model.json", "data.csv")["accuracy"]
    assert len(picture.places("points")) == 100
    assert len(picture.places("mistakes")) == round(100 * (1 - accuracy)) > 0
    assert set(picture.places("mistakes")) <= set(picture.places("points"))
    assert len(picture.layers("boundary")) == 1
    assert {"x1", "x2", "-1", "1", "mistake", "boundary"} <= set(picture.texts)


def test_classes_differ_in_shape_as_well_as_colour(plot):
    picture = plot("a,b,y\n" + "".join(f"{i},{i * i % 7},c{i % 6}\n" for i in range(60)))
    layers = picture.layers("points")
    assert len({layer.get("fill") for layer in layers}) == 6
    assert len({layer[0].get("href") for layer in layers}) == 6


def test_more_features_say_which_view_it_is(rosenblatt, plot):
    data = rosenblatt("generate", "blobs", "-d", 5).stdout
    assert plot(data).says("A projection of 5 features")
    chosen = plot(data, "--columns", "x4,2")
    assert chosen.says("Two of 5 features")
    assert {"x4", "x2"} <= set(chosen.texts)
    for columns, cause in (("x1,x9", "x1, x2"), ("x1", "two"), ("x1,1", "different")):
        arguments = "plot", "model.json", "data.csv", "--columns", columns
        assert cause in rosenblatt.error(*arguments, status=2)


def test_names_stay_text(plot):
    picture = plot(
        '<b>&,"身""高",y\n3,3,</script>\n4,3,</script>\n1,1,好瓜\x01\n', "--title", "<i>"
    )
    assert {"<b>&", '身"高', "</script>", "好瓜\\x01", "<i>"} <= set(picture.texts)


@pytest.mark.parametrize(
    "data",
    [
        "t,y\n10,a\n11,b\n",
        "a,b,y\n1,5,a\n1,5,b\n",
        "a,b,y\n1700000000,1e-12,a\n1700000003,3e-12,b\n",
        "a,b,c,y\n1,2,3,a\n2,4,6,b\n",
    ],
)
def test_odd_data_stays_inside_distinct_ticks(plot, data):
    picture = plot(data)
    assert all(0 < x < 560 and 0 < y < 420 for x, y in picture.places("points"))
    ticks = [
        text for text in picture.layers("axes")[0].iter(SVG + "text") if text.get("y") == "438"
    ]
    assert len({tick.text for tick in ticks}) == len(ticks) >= 2


def test_rows_without_labels_or_with_new_ones(rosenblatt, plot, examples):
    plot((examples / "book.csv").read_text())
    bare = Picture(rosenblatt("plot", "model.json", "-", stdin="x1,x2\n0,0\n5,5\n").stdout)
    assert bare.says("no labels")
    assert [len(layer) for layer in bare.layers("points")] == [1, 1]
    new = Picture(rosenblatt("plot", "model.json", "-", stdin="x1,x2,y\n0,0,7\n5,5,1\n").stdout)
    assert new.says("1 mistake in 2 rows")


def test_the_widest_margin_shows_its_band_and_support_rows(plot, examples):
    picture = plot((examples / "book.csv").read_text(), training=("--algorithm", "max-margin"))
    assert picture.says("margin 1.414")
    assert [text.text for text in picture.layers("row-numbers")[0]] == ["1", "3"]


def test_update_four_of_the_book_has_no_line(rosenblatt, examples, tmp_path):
    rosenblatt("trace", examples / "book.csv", "--max-updates", 4, "--plot", "four.svg")
    picture = Picture((tmp_path / "four.svg").read_text())
    assert picture.says("w = (0, 0), b = -2, with 2 mistakes and no line")
    assert (len(picture.layers("boundary")), len(picture.layers("before"))) == (0, 1)
    assert len(picture.places("mistakes")) == 2


def test_no_output_replaces_an_input(rosenblatt, plot, examples, tmp_path):
    data = (examples / "book.csv").read_text()
    plot(data)
    rosenblatt("plot", "model.json", "data.csv", "-o", "./data.csv", status=2)
    rosenblatt("trace", "data.csv", "--html", "./data.csv", status=2)
    assert (tmp_path / "data.csv").read_text() == data


def test_column_numbers_are_those_of_the_file(rosenblatt, plot):
    data = "id,kind,p,y,q,r\n1,u,1,a,5,2\n2,v,2,a,6,1\n3,u,3,b,1,7\n4,v,5,b,2,8\n"
    texts = plot(data, "--columns", "3,5", training=("--label", 4)).texts
    assert {"p", "q", "r"} & set(texts) == {"p", "q"}
    for columns in "1,3", "2,3", "3,4", "0,3":
        arguments = "plot", "model.json", "data.csv", "--columns", columns
        assert "no feature" in rosenblatt.error(*arguments, status=2)


@pytest.mark.parametrize("name", ["picture.png", "day1.csv"])
def test_svg_is_not_written_under_another_formats_name(rosenblatt, examples, tmp_path, name):
    book = examples / "book.csv"
    rosenblatt("train", book, "-o", "model.json")
    calls = [(command, book, "--plot") for command in ("train", "trace", "separable")]
    for call in [*calls, ("plot", "model.json", book, "-o")]:
        assert "ends in .svg" in rosenblatt.error(*call, name, status=2)
    assert not (tmp_path / name).exists()
