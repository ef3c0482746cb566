import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spectral_engine import InputError, as_graph
from spectral_engine.readers import lines

PLAIN = {(1, 2): 1, (2, 3): 1}
WEIGHTED = {(1, 2): 0.5, (2, 3): 2}
NAMED = {("ann", "bob"): 1, ("bob", "cy"): 1}
SPACED = {("New York", "São Paulo"): 1, ("São Paulo", "Zürich"): 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\n2 3", PLAIN),
        ("\ufeff1,2\r\n2,3\r\n", PLAIN),
        ("1;2\r2;3\r", PLAIN),
        ("  1    2 \n\n2\t3\n", PLAIN),
        ("1, 2,\n,,\n2, 3,\n", PLAIN),
        ("# a, b\n% c\n1\t2\n#3\t4\n2\t3\n", PLAIN),
        ("1 2 # first\n2 3\n", PLAIN),
        ("My own network\n1 2\n2 3\n", PLAIN),
        ("Links, by year\nExported,today\n\nSOURCE,TARGET\n1,2\n2,3\n", PLAIN),
        ("sep=;\nvon;nach\n1;2\n2;3\n", PLAIN),
        ("source,target\n1,2\nsource,target\n2,3\n", PLAIN),
        ("source,target,year\n1,2,1999\n2,3,2001\n", PLAIN),
        (",0,1\n0,1,2\n1,2,3\n", PLAIN),
        ("1E+00,2\n2E+00,3\n", PLAIN),
        ("#nodes 3\n1 2\n2 3\n", PLAIN),
        ("# from to remark\n1 2 seen\n2 3 seen\n", PLAIN),
        ('"from" "to"\n"1" 1 2\n"2" 2 3\n', PLAIN),
        ("1,2.0\n2,3.0\n", PLAIN),
        ("1 2 {}\n2 3 {}\n", PLAIN),
        ("% sym unweighted\n1 2 1 999\n1 2 1 999\n2 3 1 999\n", PLAIN),
        ("1 2 0.5\n2 3 2\n3 3 7\n1 3 0\n", WEIGHTED),
        ("1 2\t0.25\t99\n1 2\t.25\n2 1\t0.1\n2 3\t2e0\n", WEIGHTED),
        ("1;2;0,5\n2;3;2\n", WEIGHTED),
        ("1 2 0,5\n2 3 2,0\n", WEIGHTED),
        ('Weight,note,To,From\n0.5,"a,\nb",2,1\n2,,3,2\n', WEIGHTED),
        ("# src dst time weight\n1 2 7 0.5\n2 3 7 2\n", WEIGHTED),
        ("1 2 {'weight': 0.5, 'x': 'y'}\n2 3 {'weight': np.float64(2.0)}\n", WEIGHTED),
        ("ann bob\nbob cy\n", NAMED),
        ("u,v\nann,bob\nbob,cy\n", NAMED),
        ("0,1\nann,bob\nbob,cy\n", NAMED),
        ("Friends of mine\nperson1,person2\nann,bob\nbob,cy\n", NAMED),
        ("who,friend,age\nann,bob,4\nbob,cy,3\n", NAMED),
        ("New York\tSão Paulo\nSão Paulo\tZürich\n", SPACED),
        ('"New York"  "São Paulo"\n"São Paulo" Zürich\n', SPACED),
        ('"New York", "São Paulo"\n"São Paulo", "Zürich"\n', SPACED),
        ("a b\nc d\n", {("a", "b"): 1, ("c", "d"): 1}),
        ("node1,node2\nnode3,node4\n", {("node1", "node2"): 1, ("node3", "node4"): 1}),
        ("007 7\n7 0x7\n", {("007", "7"): 1, ("0x7", "7"): 1}),
        ("NA,null\n1,2\n", {("NA", "null"): 1, ("1", "2"): 1}),
        ("#a,#b\n#b,#c\n", {("#a", "#b"): 1, ("#b", "#c"): 1}),
        *[(f"{n} {n + 1}\n5 {n}\n", {(n, n + 1): 1, (5, n): 1}) for n in (2**53, 2**63, 2**64, 10**40)],
        ("-10 -9\n-9 3\n", {(-10, -9): 1, (-9, 3): 1}),
    ],
)
def test_files_as_people_save_them(edges_in, text, expected):
    assert edges_in(text) == expected


@pytest.mark.parametrize(
    ("text", "message", "options", "n_edges"),
    [
        ("1 2 1600000000\n2 3 1600000050\n", "timestamps.*--weights none.*--weights 3", {"weights": "3"}, 2),
        ("1 2 1\n2 3 -1\n", "line 2.*negative.*--weights none", {"weights": "none"}, 2),
        ("1 2\n2 3 5\n3 4\n", "--weights none", {"weights": "none"}, 3),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "--bipartite", {"bipartite": True}, 3),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "--no-bipartite", {"bipartite": False}, 1),
        ("person,friend\nann,bob\nbob,cy\n", "line 1.*--header", {"header": True}, 2),
        ("person,friend\nann,bob\nbob,cy\n", "--no-header", {"header": False}, 3),
        ("ann,bob\n#tag,bob\n", "line 2.*--comments none", {"comments": "none"}, 2),
        ("ann,bob\n#tag,bob\n", "--comments '#'", {"comments": "#"}, 1),
        ("id,who,whom\n1,ann,bob\n2,bob,ann\n", "--columns", {"columns": "who,whom"}, 1),
        ("from,to\n#N/A,2\n2,3\n3,4\n", "line 2.*--comments", {"comments": "#"}, 2),
        ("#N/A,2\n2,3\n3,4\n", "line 1", {"comments": "#"}, 2),
        ("# links\n#DIV/0!\t2\n2\t3\n3\t4\n", "line 2", {"comments": "#"}, 2),
        ("My own graph\n1 2 5\n2 3 0\n", "title.*--weights 3", {"weights": "3"}, 1),
        ("target,weight,note\na,1,x\n", "--columns", {"columns": "1,3"}, 1),
        ("a:b\nb:c\n", "line 1", {"delimiter": ":"}, 2),
        ("31 30\n" + "".join(f"{u} {u + 1}\n" for u in range(30)), "count.*--header", {"header": True}, 30),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(read, text, message, options, n_edges):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **options).n_edges == n_edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no edges"),
        ("# only\nsource,target\n", "no edges"),
        ("# c\n1 2\n\n3\n4 5\n", "line 4: expected 2"),
        ("7\n1 2\n2 3\n", "line 1"),
        ("ann\nbob,cy\ncy,dan\n", "line 1"),
        ("a b 5\nc d\nd e\n", "line 1"),
        ("1,2\n,3\n3,4\n", "line 2.*empty"),
        ("a b\nNew York b\nb c\n", "line 2"),
        ("1 2 1\n\n2 3 x\n", "line 3.*'x'"),
        ("1,2,1\n2,3,\n", "line 2.*missing"),
        ("1 2 1\n2 3 inf\n", "line 2.*finite"),
        ("1\t2\t1,500\n2\t3\t7\n", "line 1.*thousands"),
        ("1;2;1.500\n2;3;0,5\n", "line 2.*decimal"),
        ('a,b\nb,"c\nc,d\n', "line 2.*quote"),
        ('a,b\nb,"c\nc,d"\n', "line 2.*quote"),
        (b"a,b\nb,caf\xe9\n", "line 2.*UTF-8"),
        ("1 2 {'weight': print(1)}\n", "line 1.*plain values"),
    ],
)
def test_faults_are_refused_with_their_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_source_accounts_for_every_row(read):
    source = read("a,b,Weight\n1,2,1\n2,1,3\n3,3,1\n2,3,0\n").source
    assert (source.edges_listed, source.self_loops, source.repeats, source.zero_weights) == (4, 1, 1, 1)
    assert (source.format, source.weights) == ("edgelist", "column 'Weight'")


def test_many_blocks_agree_on_ids_and_lines(read, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", 64)
    text = "".join(f"{u} {u + 1}\n" + "\n" * (u % 7 == 0) + "# c\n" * (u % 50 == 0) for u in range(300))
    assert read(text).node_ids.tolist() == list(range(301))
    assert read(text + "007 7\n").node_ids.tolist() == sorted(["007", *map(str, range(301))])
    with pytest.raises(InputError, match=f"line {len(text.splitlines()) + 1}:"):
        read(text + "5\n" + text)


names = st.text('ab é,;"07', max_size=4).map(lambda middle: f"x{middle}y")


@given(
    st.lists(st.tuples(names, names, st.floats(0, 1e6)), min_size=1, max_size=20),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r", "\r\n"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_the_csv_module_writes_is_read_back(read, edges, delimiter, line_end, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows([("source", "target", "weight"), *edges])
    expected = as_graph(edges)
    for ending in ("", "# a comment takes the block away from Arrow"):
        graph = read(text.getvalue() + ending)
        assert graph.node_ids.tolist() == expected.node_ids.tolist()
        assert graph.fingerprint() == expected.fingerprint()
