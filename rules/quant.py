"""The casts of the quant dialect."""

from __future__ import annotations

import re

from tosashape.ir.dialect import QUANT_CASTS
from tosashape.ir.symbolic.conditions import equal
from tosashape.rules.common import same_shape
from tosashape.rules.op import Dims, Op
from tosashape.rules.registry import rule

PER_AXIS = re.compile(r"!quant\.uniform<[^{]*:\s*+([0-9]{1,4})\s*+,\s*+\{([^{}]*+)\}\s*+>")


@rule(*QUANT_CASTS, operands="input", requires={"scales": "an axis needs a scale for each index"}, retypes=False)
def cast(op: Op) -> Dims:
    shape = same_shape(op)
    for type in op.form.operand_types + op.form.result_types:
        if per_axis := PER_AXIS.fullmatch(type.element):
            axis, scales = int(per_axis[1]), per_axis[2].count(",") + 1
            op.require("rank", axis < len(shape), ("axis {} of a tensor of rank {}", axis, len(shape)))
            op.require("scales", equal(shape[axis], scales), ("a dim of {} has {} scales", shape[axis], scales))
    return shape
