"""The `embed` command."""

from typing import Annotated

import typer

from . import options


def embed(
    context: typer.Context,
    source: Annotated[
        str,
        typer.Argument(metavar="GRAPH_OR_STORE", help="A graph file, snap:NAME, demo:web or a .zarr store."),
    ],
    output: options.Output,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
    k: options.K = None,
    band: options.Band = None,
    laplacian: options.Laplacian = None,
    components: options.Components = None,
    include_zero: options.IncludeZero = None,
    encoding: options.Encoding = None,
    t: options.Time = None,
    dim: options.Dim = None,
    standardize: options.Standardize = None,
    dtype: options.Dtype = None,
    tol: options.Tol = None,
    seed: options.Seed = None,
    method: options.SolverMethod = "auto",
    filter: options.Filter = "auto",
    preconditioner: options.Preconditioner = "auto",
    device: options.SolverDevice = "auto",
    workers: options.Workers = None,
    memory_limit: options.MemoryLimit = None,
    scheduler: options.Scheduler = None,
    scratch: options.Scratch = None,
    checkpoint_every: options.CheckpointEvery = 60,
    format: options.Format = None,
    weights: options.Weights = None,
    columns: options.Columns = None,
    delimiter: options.Delimiter = None,
    comments: options.Comments = None,
    header: options.Header = None,
    bipartite: options.Bipartite = None,
) -> None:
    """Write diffusion coordinates for every node of a graph.

    From a .zarr store, it gives another t, standardisation or band within the stored one, with no new solve.
    """
    from ..encoding import embed as embed_source
    from ..encoding.provenance import file_named
    from ..encoding.settings import EncodingSettings
    from ..spectrum.request import band_of
    from ..store import Destination
    from .cluster import checkpoints_beside, cluster_client
    from .facts import embedding_facts
    from .interrupts import interruptibly
    from .progress import showing_progress
    from .source import download, open_source
    from .stopwatch import Stopwatch
    from .summary import embedding_lines, print_lines

    not_for_embed = {
        "source",
        "output",
        "overwrite",
        "quiet",
        "checkpoint_every",
        *options.CLUSTER,
        *options.READING,
    }
    request = {name: value for name, value in context.params.items() if name not in not_for_embed}
    request["band"] = options.parse_band(band)
    request["k"], request["t"] = (
        options.number_or_auto("--k", k, int),
        options.number_or_auto("--t", t, float),
    )
    band_of(
        1 if k == "auto" else request["k"], request["band"]
    )  # mistakes that need no graph are reported before it is read
    EncodingSettings(
        **{name: request[name] for name in vars(EncodingSettings()) if request[name] is not None}
    )

    with Destination(output, overwrite=overwrite, graph_file=file_named(source)) as destination:
        download(source)
        with (
            checkpoints_beside(output, checkpoint_every) as request["checkpoint"],
            cluster_client(workers, memory_limit, scheduler, scratch) as client,
            showing_progress(quiet) as show,
        ):
            watch = Stopwatch(show)
            with watch.stage("reading"):
                subject = interruptibly(lambda: open_source(source, context.params, client))
            with watch.stage("embedding"):
                embedding = interruptibly(
                    lambda: embed_source(subject, **request, client=client, progress=show)
                )
            with watch.stage("writing"):
                destination.write(embedding)
    print_lines([*embedding_lines(embedding_facts(embedding)), ("time", str(watch)), ("output", output)])
