"""A cluster meets the contract of a local solve, in both layouts, and its results stay lazy."""

import gc
from collections import Counter
from dataclasses import replace

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import get_task_stream, get_worker
from numpy.testing import assert_allclose, assert_array_equal

import spectral_engine as se
from spectral_engine.cluster import spread
from spectral_engine.cluster.columns import ColumnSpace
from spectral_engine.cluster.halos import RowSpace
from spectral_engine.cluster.plan import Plan
from spectral_engine.cluster.tasks import Cluster
from spectral_engine.spaces.devices import Placement
from spectral_engine.threads import threads_for
from tests.cluster.waiting import eventually
from tests.contract import check_contract
from tests.gallery import clique, communities, cycle, path, product, random_graph, reweighted, star, union
from tests.operators import operator_of

EXPANDER = random_graph(901, 6, seed=0)
SCATTERED = union(EXPANDER, random_graph(450, 5, 1), cycle(120), *[path(4)] * 9, clique(3), path(1), star(8))
SHUFFLE = np.random.default_rng(0).permutation(SCATTERED.shape[0])
SCATTERED = SCATTERED[SHUFFLE][:, SHUFFLE]


def computed(pairs):
    assert isinstance(pairs.vectors, da.Array)
    return replace(pairs, vectors=pairs.vectors.compute())


@pytest.mark.parametrize("memory_limit", [np.inf, 2e6], ids=["roomy", "frugal"])
@pytest.mark.parametrize("layout", [ColumnSpace, RowSpace])
def test_every_operation_matches_numpy(client, layout, memory_limit):
    laplacian, matrix = operator_of(reweighted(random_graph(333, 5, seed=0), 2, seed=0))
    plan, rng = Plan.of(laplacian, 8, 16, 3, memory_limit), np.random.default_rng(0)
    assert (len(plan.chunks) > 3) == plan.frugal == (memory_limit < np.inf)
    space, mass = layout(Cluster(client), laplacian, Placement("cpu"), plan), laplacian.mass[:, None]
    x, y = rng.standard_normal((2, 333, 16))
    block = [space.from_host(x, np.float64), space.cast(space.from_host(y, np.float32), np.float64)]
    y = y.astype(np.float32)
    assert_allclose(space.gram(block, block[1:]), np.hstack([x, y]).T @ (mass * y))
    assert_allclose(space.dots(*block), (mass * x * y).sum(axis=0))

    recurrence = rng.standard_normal((3, 4))
    current = previous = x
    for a, b, c, s in recurrence:
        current, previous = a * matrix @ current + b * current + c * previous + s * x, current
    assert_allclose(space.to_host(space.recur(block[0], recurrence)), current)

    coefficients, factors = rng.standard_normal((32, 32)), rng.standard_normal(16)
    left, right = np.hsplit(np.hstack([x, y]) @ coefficients, 2)
    block = space.combine(block, coefficients, reuse=block)
    assert_allclose(space.to_host(space.blend(factors, block[0], 2, block[1])), factors * left + 2 * right)


@pytest.mark.parametrize(
    ("graph", "options", "method"),
    [
        (EXPANDER, {"laplacian": "combinatorial"}, "lanczos, polynomial"),
        (path(1001), {"laplacian": "rw", "tol": 1e-9, "filter": "inverse"}, "lanczos, inverse"),
        (reweighted(communities(12, 80, 0), 3, 0), {"filter": "inverse"}, "lanczos, inverse"),
        (product(cycle(30), cycle(31)), {"preconditioner": "inverse", "laplacian": "unsigned"}, "lobpcg"),
    ],
)
def test_column_panels_meet_the_contract(client, graph, options, method):
    pairs = computed(se.eigenpairs(graph, band=(3, 20), client=client, **options))
    assert pairs.work.method.startswith(method)
    check_contract(graph, pairs)


def test_an_operator_split_by_rows_meets_the_contract(client):
    graph = reweighted(EXPANDER, 1, seed=0)
    with dask.config.set({"spectral-engine.split": "rows"}), get_task_stream(client) as stream:
        check_contract(graph, computed(se.eigenpairs(graph, 6, client=client)))
        with pytest.raises(se.InputError, match="split by rows"):
            se.eigenpairs(graph, 6, filter="inverse", client=client)
    names = {dask.utils.key_split(task["key"]) for task in stream.data}
    assert "halo" in names
    assert "filter" not in names


def test_the_operator_is_split_only_when_it_outgrows_a_worker():
    laplacian = operator_of(path(400_000))[0]
    roomy, tight = (Plan.of(laplacian, 8, 16, 4, limit) for limit in (4e9, 6e8))
    assert (roomy.split_operator, roomy.lanes, len(roomy.chunks)) == (False, 4, 4)
    assert (tight.split_operator, tight.lanes) == (True, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"components": "all", "include_zero": True, "band": (10, 30)},
        {"components": "each", "include_zero": True, "laplacian": "rw", "k": 6},
        {"components": "each", "laplacian": "unsigned", "band": (2, 5)},
        {"components": "largest", "k": 4},
    ],
)
def test_components_give_the_local_result(client, options):
    pairs, local = (
        computed(se.eigenpairs(SCATTERED, client=client, **options)),
        se.eigenpairs(SCATTERED, **options),
    )
    check_contract(SCATTERED, pairs)
    for name in ("node_ids", "component", "row_mask", "mask"):
        assert_array_equal(getattr(pairs, name), getattr(local, name))
    assert_allclose(pairs.vectors, local.vectors, atol=2e-3)  # signs included


def test_a_solve_repeats_exactly_and_every_worker_takes_part(client):
    with get_task_stream(client) as stream:
        first, second = (computed(se.eigenpairs(EXPANDER, 8, client=client)) for _ in range(2))
    assert_array_equal(first.vectors, second.vectors)
    for name in ("filter", "gram"):
        workers = Counter(task["worker"] for task in stream.data if dask.utils.key_split(task["key"]) == name)
        assert len(workers) == 3
        assert max(workers.values()) <= 1.5 * min(workers.values())


@pytest.fixture(scope="module")
def lazy_embedding(client):
    return se.embed(SCATTERED, 6, components="each", t=3, standardize="center", client=client)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": "zscore", "t": 0},
        {"standardize": "rms", "band": (2, 4)},
    ],
)
def test_encodings_of_lazy_vectors_match_local_ones(lazy_embedding, options):
    local = replace(lazy_embedding, eigenpairs=computed(lazy_embedding.eigenpairs))
    found, expected = se.embed(lazy_embedding, **options), se.embed(local, **options)
    assert isinstance(found.coordinates, da.Array)
    assert found.coordinates.compute().dtype == np.float32
    assert_allclose(found.coordinates.compute(), expected.coordinates, rtol=1e-6, atol=1e-12)
    assert_array_equal(found.row_mask, expected.row_mask)


@pytest.mark.parametrize("suffix", ["zarr", "npz", "parquet", "csv"])
def test_lazy_results_are_saved_in_every_format(lazy_embedding, tmp_path, suffix):
    lazy_embedding.save(tmp_path / f"out.{suffix}")
    assert_array_equal(se.load(tmp_path / f"out.{suffix}").coordinates, lazy_embedding.coordinates.compute())


def test_the_workers_write_every_zarr_chunk_even_one_of_zeros(client, tmp_path, monkeypatch):
    monkeypatch.setattr("spectral_engine.cluster.vectors.CHUNK_ENTRIES", 700)
    monkeypatch.setattr("spectral_engine.store.zarr_store.CHUNK_ENTRIES", 1000)
    graph = union(path(300), *[clique(4)] * 300)
    embedding = se.embed(graph, 4, client=client)
    with get_task_stream(client) as stream:
        embedding.save(tmp_path / "out.zarr")
    assert sum(dask.utils.key_split(task["key"]) == "write_chunk" for task in stream.data) == 2 * 6
    assert_allclose(se.load(tmp_path / "out.zarr").coordinates, se.embed(graph, 4).coordinates, atol=1e-7)


def test_scratch_files_last_exactly_as_long_as_the_result(client, tmp_path):
    with dask.config.set({"spectral-engine.scratch": str(tmp_path)}):
        pairs = se.eigenpairs(union(*[cycle(50)] * 400), 4, components="each", client=client)
    gc.collect()
    assert any(tmp_path.iterdir())
    persisted = pairs.vectors.persist()
    del pairs
    assert np.isclose((persisted**2).sum().compute(), 400 * 4)
    del persisted
    assert eventually(lambda: gc.collect() >= 0 and not any(tmp_path.iterdir()))


def test_spread_keeps_the_order_and_uses_every_worker_with_one_thread(client):
    def describe(items):
        return [(item**2, get_worker().address, threads_for(1e12)) for item in items]

    squares, workers, threads = zip(*spread(describe, range(200), client, costs=np.arange(200)), strict=True)
    assert list(squares) == [item**2 for item in range(200)]
    assert (len(set(workers)), set(threads)) == (3, {1})
    assert spread(describe, [], client) == []


def test_a_batch_gives_the_local_result(client):
    graphs = [*(cycle(3 + i % 40) for i in range(600)), EXPANDER, path(2)]
    with get_task_stream(client) as stream:
        found, expected = se.eigenpairs_batch(graphs, 4, client=client), se.eigenpairs_batch(graphs, 4)
    assert len({task["worker"] for task in stream.data}) > 1
    assert_array_equal(found.mask, expected.mask)
    assert_allclose(found.values, expected.values, atol=1e-9)
    assert_allclose(found.vectors, expected.vectors, atol=1e-6)


def test_our_own_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert len(sockets) >= 5
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preconditioner": "amg"}, "one process"),
        ({"keep_on_device": True}, "local solve"),
        ({"client": "tcp://127.0.0.1:8786"}, "distributed.Client"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused(client, options, message):
    with pytest.raises(se.InputError, match=message):
        se.eigenpairs(EXPANDER, 4, **{"client": client} | options)


def test_a_missed_tolerance_raises_with_a_lazy_partial_result(client):
    with pytest.raises(se.ConvergenceError) as caught:
        se.eigenpairs(path(100), 3, tol=1e-18, client=client)
    assert computed(caught.value.partial).vectors.shape == (100, 3)
