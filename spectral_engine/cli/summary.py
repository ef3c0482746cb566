"""Facts as labelled lines for people. They are printed plainly, so paths and ids are never markup."""

from collections.abc import Iterable, Iterator

from .facts import Facts

Lines = Iterator[tuple[str, str]]


def print_lines(lines: Iterable[tuple[str, str]]) -> None:
    for label, text in lines:
        print(f"{label:<12} {text}")


def graph_lines(facts: Facts) -> Lines:
    yield from _reading_lines(facts)
    largest, isolated = (
        _count(facts["largest_component"], "node"),
        _count(facts["n_isolated"], "isolated node"),
    )
    yield "components", f"{facts['n_components']:,}; the largest has {largest}; {isolated}"


def embedding_lines(facts: Facts) -> Lines:
    if "graph" in facts:
        yield from _reading_lines(facts["graph"])
    if "solve" in facts:
        yield from _solve_lines(facts["solve"], facts["eigenvalue_range"])
    shape = f"{facts['n_nodes']:,} × {facts['n_columns']:,} {facts['dtype']}"
    if settings := facts.get("encoding"):
        t = facts.get("time", settings["t"])
        automatic = " (automatic)" if t != settings["t"] else ""
        shape += f"; {settings['encoding']}, t={t:g}{automatic}, standardize={settings['standardize']}"
    yield "coordinates", shape
    rows = [_count(facts["n_components"], "component"), _count(facts["n_zero_rows"], "zero row")]
    if "solve" in facts:
        rows.append(_count(facts["solve"]["n_dropped"], "dropped node"))
    if facts["n_padded_components"]:
        rows.append(_count(facts["n_padded_components"], "component") + " padded with zero columns")
    yield "rows", ", ".join(rows)


def _reading_lines(graph: Facts) -> Lines:
    source = graph["source"]
    if source:
        yield "source", f"{source['name']} ({source['format']})"
    weights = "weighted" if graph["weighted"] else "unweighted"
    if source and source["weights"]:
        weights = f"weights from {source['weights']}"
    yield "graph", f"{_count(graph['n_nodes'], 'node')}, {_count(graph['n_edges'], 'edge')}, {weights}"
    if source:
        steps = [
            _count(source["edges_listed"], "edge") + " listed",
            _count(source["repeats"], "repeat") + " merged",
            _count(source["self_loops"], "self-loop") + " dropped",
        ]
        if source["zero_weights"]:
            steps.append(_count(source["zero_weights"], "zero weight") + " dropped")
        yield "cleaning", ", ".join(steps)


def _solve_lines(solve: Facts, eigenvalue_range: list[float] | None) -> Lines:
    (first, last), work = solve["band"], solve["work"]
    zeros = _count(solve["n_zero"], "zero eigenvalue") + (" counted" if solve["include_zero"] else " skipped")
    yield "band", f"{first}:{last}, laplacian={solve['laplacian']}, components={solve['components']}; {zeros}"
    yield "eigenvalues", "{:.6g} to {:.6g}".format(*eigenvalue_range) if eigenvalue_range else "none"
    if edges := [edge for edge, is_cut in zip(("lower", "upper"), solve["cut"], strict=True) if is_cut]:
        yield (
            "cut",
            f"a repeated or unresolved eigenvalue is cut at the band's {' and '.join(edges)} edge; "
            "its columns are an arbitrary part of the eigenspace",
        )
    left = work.get("host_components")
    aside = f"; {_count(left, 'small component')} solved on the CPU, not the GPU" if left else ""
    yield "solver", f"{work['method']} on {work['device']}, {work['seconds']:.2f} s{aside}"
    floor = " (at the limit of float64)" if solve["worst_residual"] > solve["tol"] else ""
    yield "residual", f"worst {solve['worst_residual']:.2g}{floor}, tolerance {solve['tol']:.2g}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
