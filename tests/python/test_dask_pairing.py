"""On Dask, every row keeps its own label and weight, however the lazy table was rearranged."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

from rosenblatt import Perceptron
from rosenblatt._pairing import paired_partitions
from rosenblatt.dask import fit, predict


@pytest.fixture
def table():
    """The label is the sign of `a`, and the weight is its size."""
    rng = np.random.default_rng(0)
    a = rng.choice([-1, 1], 2000) * rng.uniform(1, 2, 2000)
    return pd.DataFrame({"a": a, "key": rng.integers(0, 50, 2000), "label": a > 0, "w": abs(a)})


def lookup():
    return dd.from_pandas(pd.DataFrame({"key": range(50), "other": range(50)}), npartitions=3)


def from_parquet(lazy, folder):
    lazy.to_parquet(folder)
    return dd.read_parquet(folder)


REARRANGED = {
    "shuffle": lambda lazy, _: lazy.shuffle(on="key"),
    "merge": lambda lazy, _: lazy.merge(lookup(), on="key", broadcast=False),
    "set_index": lambda lazy, _: lazy.set_index("key"),
    "sort": lambda lazy, _: lazy.sort_values("key"),
    "parquet": from_parquet,
    "unseeded": lambda lazy, _: lazy.map_partitions(lambda part: part.sample(frac=1)),
}


def check_paired(X, y, weights):
    for (rows,), labels, sizes in dask.compute(*map(tuple, paired_partitions(X, y, weights))):
        a = np.ravel(rows)
        assert_array_equal(np.asarray(labels, bool), a > 0)
        assert_array_equal(sizes, abs(a))
    model = fit(Perceptron(), X, y, weights)
    assert (model.stop_reason_, model.n_iter_) == ("converged", 2)
    return model


def check_table(rows):
    model = check_paired(rows[["a"]], rows["label"], rows["w"])
    predicted = predict(model, rows[["a"]])
    assert (predicted == rows["label"]).mean().compute() == 1
    both = rows.assign(predicted=predicted)[["label", "predicted"]].compute()
    assert_array_equal(both["predicted"], both["label"])


@pytest.mark.parametrize("how", REARRANGED)
def test_columns_of_one_table_stay_paired(table, tmp_path, how):
    check_table(REARRANGED[how](dd.from_pandas(table, npartitions=4), tmp_path))


def test_columns_stay_paired_through_a_clusters_own_shuffle(table):
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=2, protocol="tcp", **local) as cluster, Client(cluster):
        for how in "shuffle", "merge":
            rows = REARRANGED[how](dd.from_pandas(table, npartitions=4), None)
            check_table(rows)
            with pytest.raises(ValueError, match="same shuffle"):
                fit(Perceptron(), rows[["a"]].values, rows["label"].values)


def test_slices_of_one_array_stay_paired(table):
    values = da.from_array(table.to_numpy(float), chunks=(500, -1))
    values = values.map_blocks(lambda block: np.random.default_rng().permutation(block))
    check_paired(values[:, :1], values[:, 2], values[:, 3])


def test_what_was_computed_apart_is_paired_by_its_index(table):
    rows = dd.from_pandas(table, npartitions=4).shuffle(on="key")
    check_paired(rows[["a"]].persist(), rows["label"].persist(), rows["w"].persist())

    rows = dd.from_pandas(table.assign(key=np.arange(2000)[::-1]), npartitions=4)
    columns = rows[["a", "key"]], rows[["label", "w", "key"]]
    X, others = (part.set_index("key", divisions=[0, 900, 1999]) for part in columns)
    check_paired(X, others["label"], others["w"])


@pytest.mark.parametrize("partitions", [1, 4])
def test_a_pandas_series_follows_the_rows_that_from_pandas_sorted(table, partitions):
    table = table.sample(frac=1, random_state=0)
    check_paired(dd.from_pandas(table[["a"]], npartitions=partitions), table["label"], table["w"])


def test_refuses_what_cannot_be_paired(table):
    lazy = dd.from_pandas(table, npartitions=4)
    merged, indexed = REARRANGED["merge"](lazy, None), lazy.set_index("key")
    for X, y, cause in [
        (merged[["a"]].values, merged["label"].values, "same shuffle"),
        (merged[["a"]], lazy["label"], "same shuffle"),
        (indexed[["a"]], lazy[["key", "label"]].set_index("key")["label"], "index does not tell"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fit(Perceptron(), X, y)
