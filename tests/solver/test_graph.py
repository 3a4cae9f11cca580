"""The dataflow graph and the call graph."""

import networkx as nx

import tosashape
from tosashape.solver.graph import call_graph

T = "tensor<1x?x?x3xf32>"
WEIGHTS = "00" * 4 * 3000
PROGRAM = f"""
func.func @main(%x: {T}) -> {T} {{
  %w = "tosa.const"() <{{values = dense<"0x{WEIGHTS}"> : tensor<3000xf32>}}> : () -> tensor<3000xf32>
  %0 = tosa.add %x, %x : ({T}, {T}) -> {T}
  %1 = tosa.concat %0, %x, %0 {{axis = 1 : i32}} : ({T}, {T}, {T}) -> {T}
  %2 = tosa.max_pool2d %1 {{kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>,
    nan_mode = IGNORE}} : ({T}) -> {T}
  %3 = func.call @again(%2) : ({T}) -> {T}
  %4 = func.call @again(%3) : ({T}) -> {T}
  return %4 : {T}
}}
func.func private @again(%x: {T}) -> {T} {{
  %0 = func.call @again(%x) : ({T}) -> {T}
  return %0 : {T}
}}
func.func private @unused({T}) -> {T}
"""


def test_ops_have_their_attributes_and_edges_their_positions():
    graph = tosashape.solve(tosashape.parse(PROGRAM)).graph
    node = {data["name"]: node for node, data in graph.nodes(data=True)}
    assert graph.edges[node["%x"], node["tosa.add"]]["positions"] == (0, 1)
    assert graph.edges[node["%0"], node["tosa.concat"]]["positions"] == (0, 2)
    assert graph.edges[node["%x"], node["tosa.concat"]]["positions"] == (1,)
    assert graph.edges[node["tosa.concat"], node["%1"]]["positions"] == (0,)
    attributes = nx.get_node_attributes(graph, "attributes")
    assert attributes[node["tosa.concat"]] == {"axis": 1}
    window = {"kernel": (2, 2), "stride": (1, 1), "pad": (0, 0, 0, 0), "nan_mode": "IGNORE"}
    assert attributes[node["tosa.max_pool2d"]] == window
    assert attributes[node["tosa.const"]] == {"values": 'dense<"0x..."> : tensor<3000xf32>'}


def test_the_call_graph_has_every_function_and_every_call():
    graph = call_graph(tosashape.parse(PROGRAM).module)
    assert [function.name for function in graph] == ["main", "again", "unused"]
    calls = {(caller.name, callee.name): list(map(repr, ops)) for caller, callee, ops in graph.edges(data="calls")}
    assert calls == {("main", "again"): ["%3 = func.call", "%4 = func.call"], ("again", "again"): ["%0 = func.call"]}
