"""What `apply` changes, and what it leaves alone."""

import pytest

import tosashape
from support import solve, tool, verified

SHARED_CONSTANT = """// A comment with tensor<?x4xf32> in it.
func.func @main(%a: tensor<?x4xf32> {my.tag = tensor<?x4xf32>}, %b: tensor<?x4xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %s = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1> loc("flat")
  %0 = tosa.reshape %a, %s : (tensor<?x4xf32>, !tosa.shape<1>) -> tensor<?xf32>  // first
  %1 = tosa.reshape %b, %s : (tensor<?x4xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
"""
OPAQUE = """func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.abs %a : (tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  "my.use"(%0) : (tensor<?xf32>) -> ()
  "my.scope"() ({
    "my.use"(%0) : (tensor<?xf32>) -> ()
  }) : () -> ()
  return %1 : tensor<?xf32>
}
"""
POOL = """"func.func"() <{function_type = (tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32>, sym_name = "main"}> ({
^bb0(%a: tensor<1x?x?x3xf32>):
  %k = "tosa.const_shape"() <{values = dense<2> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %p = "tosa.const_shape"() <{values = dense<0> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = "tosa.avg_pool2d_adaptive"(%a, %z, %z, %k, %k, %p) <{acc_type = f32}> : (tensor<1x?x?x3xf32>, tensor<1xf32>,
       tensor<1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x?x?x3xf32>
  %1 = "tosa.max_pool2d_adaptive"(%0, %k, %k, %p) <{nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<1x?x?x3xf32>,
       !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x?x?x3xf32>
  "func.return"(%1) : (tensor<1x?x?x3xf32>) -> ()
}) : () -> ()
"""


def applied(text, inputs, tool="mlir-opt-22", **options):
    result = solve(text, inputs).apply(**options).text
    verified(result, tool)
    assert solve(result, inputs).apply(**options).text == result
    return result


def test_a_shared_constant_is_split_and_nothing_else_moves():
    assert applied(SHARED_CONSTANT, ["2x4", "3x4"]).splitlines() == [
        "// A comment with tensor<?x4xf32> in it.",
        "func.func @main(%a: tensor<2x4xf32> {my.tag = tensor<?x4xf32>}, %b: tensor<3x4xf32>) -> "
        "(tensor<8xf32>, tensor<12xf32>) {",
        '  %s = tosa.const_shape {values = dense<8> : tensor<1xindex>} : () -> !tosa.shape<1> loc("flat")',
        "  %shape_s = tosa.const_shape {values = dense<12> : tensor<1xindex>} : () -> !tosa.shape<1>",
        "  %0 = tosa.reshape %a, %s : (tensor<2x4xf32>, !tosa.shape<1>) -> tensor<8xf32>  // first",
        "  %1 = tosa.reshape %b, %shape_s : (tensor<3x4xf32>, !tosa.shape<1>) -> tensor<12xf32>",
        "  return %0, %1 : tensor<8xf32>, tensor<12xf32>",
        "}",
    ]


def test_a_user_that_still_needs_the_minus_one_keeps_it():
    result = applied(SHARED_CONSTANT, ["2x4"])
    assert "%s = tosa.const_shape {values = dense<-1>" in result
    assert "tosa.reshape %a, %shape_s" in result and "tosa.reshape %b, %s " in result


def test_a_constant_behind_an_alias_is_folded():
    text = "#all = dense<-1> : tensor<1xindex>\n" + SHARED_CONSTANT.replace("dense<-1> : tensor<1xindex>", "#all")
    assert "%s = tosa.const_shape {values = dense<8>" in applied(text, ["2x4", "2x4"])


def test_no_fold_changes_types_only():
    result = applied(SHARED_CONSTANT, ["2x4", "3x4"], fold=False)
    assert "dense<-1>" in result and len(result.splitlines()) == len(SHARED_CONSTANT.splitlines())


def test_ops_without_a_rule_share_one_cast_right_after_the_definition():
    lines = applied(OPAQUE, ["5"]).splitlines()
    assert lines[2] == "  %cast_0 = tensor.cast %0 : tensor<5xf32> to tensor<?xf32>"
    assert lines[3] == "  %1 = tosa.exp %0 : (tensor<5xf32>) -> tensor<5xf32>"
    assert [line.strip() for line in lines if "my.use" in line] == ['"my.use"(%cast_0) : (tensor<?xf32>) -> ()'] * 2


def test_keep_signature_casts_at_both_ends():
    lines = applied(OPAQUE, ["5"], keep_signature=True).splitlines()
    assert lines[0] == OPAQUE.splitlines()[0]
    assert lines[1:3] == [
        "  %cast_a = tensor.cast %a : tensor<?xf32> to tensor<5xf32>",
        "  %0 = tosa.abs %cast_a : (tensor<5xf32>) -> tensor<5xf32>",
    ]
    assert lines[-2] == "  return %cast_1 : tensor<?xf32>"


def test_casts_that_a_refined_signature_makes_idle_go():
    kept = solve(SHARED_CONSTANT, ["2x4", "3x4"]).apply(keep_signature=True).text
    assert applied(kept, ()) == applied(SHARED_CONSTANT, ["2x4", "3x4"])


@pytest.mark.parametrize("custom", [False, True])
def test_adaptive_pools_with_constant_operands_become_plain(custom):
    result = applied(verified(POOL, "tosa-opt") if custom else POOL, ["1x8x8x3"], tool="tosa-opt")
    assert "adaptive" not in result and "const_shape" not in result
    assert "IGNORE" in result and "tensor<1x2x2x3xf32>" in result


def test_encodings_and_element_types_are_kept():
    text = (
        OPAQUE.replace("xf32>", 'x!quant.uniform<i8:f32, 0.5:3>, "enc">')
        .replace("abs", "identity")
        .replace("exp", "identity")
    )
    assert 'tensor<5x!quant.uniform<i8:f32, 0.5:3>, "enc">' in solve(text, ["5"]).apply().text


def test_solving_and_applying_leave_the_model_alone():
    model = tosashape.parse(OPAQUE)
    tosashape.solve(model, ["5"]).apply()
    assert model.text == OPAQUE
    assert not tosashape.solve(model).inputs[0].is_static


def test_the_graph_links_values_and_ops():
    import networkx as nx

    graph = solve(OPAQUE, ["5"]).graph
    named = {data["name"]: node for node, data in graph.nodes(data=True)}
    path = nx.shortest_path(graph, named["%a"], named["%1"])
    assert [graph.nodes[node]["name"] for node in path] == ["%a", "tosa.abs", "%0", "tosa.exp", "%1"]
    assert graph.nodes[named["%1"]]["shape"] == (5,)


@pytest.mark.parametrize("fold", [True, False])
def test_a_second_run_under_a_kept_signature_changes_nothing(fold):
    text = OPAQUE.replace('"my.use"(%0)', '"my.use"(%a)', 1)
    once = solve(text, [[5]]).apply(keep_signature=True, fold=fold).text
    assert solve(once, [[5]]).apply(keep_signature=True, fold=fold).text == once


def test_an_old_mark_for_an_open_dim_is_filled_in_even_without_folding():
    text = f"""func.func @main(%a: tensor<?x4xf32>) -> tensor<?x2xf32> {{
  %0 = tosa.reshape %a {{new_shape = array<i64: {-(2**63)}, 2>}} : (tensor<?x4xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}}"""
    assert "array<i64: 6, 2>" in verified(solve(text, [[3, 4]]).apply(fold=False).text, "mlir-opt-19")


def test_tosa_opt_reads_a_cast_that_comes_before_any_tosa_op(tmp_path):
    text = OPAQUE.replace("tosa.abs %a", "tosa.reverse %a axis(0)")
    once = solve(text, [[5]]).apply(keep_signature=True).text
    assert "tensor.cast" in verified(once, "tosa-opt")
    assert solve(once, [[5]]).apply(keep_signature=True).text == once
    solve(OPAQUE, [[5]]).apply(keep_signature=True).save(tmp_path / "out.mlirbc", mlir_opt=tool("tosa-opt"))
    assert "tensor.cast" in tosashape.load(tmp_path / "out.mlirbc", mlir_opt=tool("tosa-opt")).text


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
@pytest.mark.parametrize(
    "reference",
    [
        "%f = func.constant @main : (tensor<?xf32>) -> tensor<?xf32>",
        "scf.execute_region {\n %r = func.call @main(%a) : (tensor<?xf32>) -> tensor<?xf32>\n scf.yield\n }",
    ],
)
def test_a_lone_function_that_repeats_its_own_type_keeps_it(reference, flags):
    text = f"""func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {{
  {reference}
  %0 = tosa.abs %a : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}}"""
    written = solve(verified(text, "mlir-opt-22", *flags), [[3]]).apply().text
    assert "(tensor<3xf32>) -> tensor<3xf32>" in verified(written)
