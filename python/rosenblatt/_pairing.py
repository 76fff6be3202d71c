"""Pairs each partition of a Dask collection with its own labels and sample weights.

Dask optimises each collection alone. Two that come from one table then read it in different
partitions, or each run a shuffle of their own, which leaves the rows in no fixed order. So the
graphs are taken unoptimised: what they have in common is then computed once, for all of them.
"""

from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.core import get_dependencies
from dask.delayed import Delayed, delayed
from dask.utils import key_split

_REMEDY = (
    "Take X, y and sample_weight from one Dask data frame, after its last shuffle, merge or sort, "
    "and pass them as they are, not as arrays."
)


class Paired(NamedTuple):
    """One partition. An array's may be several blocks, side by side."""

    blocks: list[Delayed]
    y: Delayed
    sample_weight: Delayed | None


def paired_partitions(X: Any, y: Any, sample_weight: Any) -> list[Paired]:
    parts = X.to_delayed(optimize_graph=False)
    blocks = np.reshape(np.array(parts, object), (len(parts), -1)).tolist()
    labels = _beside("y", y, X, blocks)
    if sample_weight is None:
        return [Paired(*pair, None) for pair in zip(blocks, labels, strict=True)]
    return list(map(Paired, blocks, labels, _beside("sample_weight", sample_weight, X, blocks)))


def _beside(name: str, values: Any, X: Any, blocks: list[list[Delayed]]) -> list[Delayed]:
    """One value for each row, partitioned like X."""
    if not is_dask_collection(values):
        values = _partitioned(name, values, X)
    if values.ndim != 1:
        raise ValueError(f"{name} must have one axis, but it has {values.ndim}")
    arrays = isinstance(X, da.Array), isinstance(values, da.Array)
    if all(arrays) and not np.isnan(X.shape[0] + values.shape[0]):
        if X.shape[0] != values.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows, but {name} has {values.shape[0]}")
        values = values.rechunk(X.chunks[:1])
    parts = list(values.to_delayed(optimize_graph=False))

    shuffled_apart = _shuffles(blocks[0][0]) != _shuffles(parts[0])
    if shuffled_apart and (any(arrays) or not (X.known_divisions and values.known_divisions)):
        raise ValueError(
            f"X and {name} do not come out of the same shuffle, so their rows may be in different "
            f"orders. {_REMEDY}"
        )
    if len(parts) != len(blocks):
        raise ValueError(f"X has {len(blocks)} partitions, but {name} has {len(parts)}. {_REMEDY}")
    if any(arrays):
        return parts
    return [
        delayed(_in_order_of)(rows, part, name, shuffled_apart)
        for (rows,), part in zip(blocks, parts, strict=True)
    ]


def _partitioned(name: str, values: Any, X: Any) -> Any:
    """A Dask collection for values that are in memory."""
    if isinstance(X, da.Array) or not hasattr(values, "iloc"):
        return da.from_array(np.asarray(values), chunks=-1)
    import dask.dataframe as dd

    # `from_pandas` has sorted X by its index, so positions no longer tell.
    series = dd.from_pandas(values, npartitions=1)
    if X.npartitions == 1:
        return series
    if not (X.known_divisions and series.known_divisions):
        raise ValueError(f"X has no sorted index by which to find its rows in {name}. {_REMEDY}")
    return series.repartition(divisions=X.divisions, force=True)


def _shuffles(part: Delayed) -> set[Any]:
    """The names of the tasks that collect shuffled rows, which all wait for a barrier."""
    graph = dict(part.dask)
    barriers = {key for key in graph if "barrier" in key_split(key)}
    return {
        key[0] if isinstance(key, tuple) else key
        for key in (graph if barriers else ())
        if not barriers.isdisjoint(get_dependencies(graph, key))
    }


def _in_order_of(rows: Any, values: Any, name: str, shuffled_apart: bool) -> Any:
    """Where both have the same index in different orders, it says which value is whose."""
    if len(rows) != len(values) or (rows.index.equals(values.index) and not shuffled_apart):
        return values
    shared = rows.index.isin(values.index)
    if shared.all() and rows.index.is_unique:
        return values.reindex(rows.index)
    if shuffled_apart or (shared.any() and not _counts_rows(rows, values)):
        raise ValueError(
            f"the index does not tell which row of X goes with which {name}. {_REMEDY}"
        )
    return values


def _counts_rows(*parts: Any) -> bool:
    """Whether any index is just the rows' positions, as after `reset_index`."""
    return any(np.array_equal(part.index, np.arange(len(part))) for part in parts)
