"""Refines every mention of a type, with casts wherever an op must keep seeing the old one."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Form, Function, Operation, Span, Value
from tosashape.ir.types import DeclaredDims, Type
from tosashape.rewrites.writeback.casts import Casts, load_tosa_first, loosened
from tosashape.rewrites.writeback.folding import Folding, forms_to_fold
from tosashape.solver.result import Result

Signature = tuple[list[str], list[str]]  # the types of the inputs and of the results
# An op's result types, and one edit that covers all its changed mentions, counted back from its end.
_Plan = tuple[list[str], "tuple[int, int, str] | None"]


def write_types(editor: Editor, answers: Sequence[Result], keep_signature: bool, fold: bool) -> None:
    """Write the answers for these functions into them, and into the private functions that they call."""
    module = editor.module
    fixed: Container[str] = ()
    if len(module.functions) > 1:
        from tosashape.rewrites.writeback.signatures import typed_out_of_sight

        fixed = typed_out_of_sight(module)
    signatures = {each.function: signature(each, keep_signature or each.function.name in fixed) for each in answers}
    names = {form.name for form in module.forms}
    has_calls, involved = "func.call" in names, forms_to_fold(module, fold)
    if has_calls:
        from tosashape.rewrites.writeback.signatures import with_callees

        answers = with_callees(answers)
        signatures = {each.function: signatures.get(each.function) or signature(each, False) for each in answers}
    has_new_casts = False
    for answer in answers:
        folding = Folding(editor, answer)
        folding.fold(involved)
        retyping = Retyping(editor, answer, folding.rewritten, signatures, fold)
        if "tensor.cast" in names:
            # A cast that already gives an op the type that it needs goes on doing so, or each run would add another.
            trial = Retyping(Editor(module), answer, folding.rewritten, signatures, fold)
            trial.retype()
            retyping.kept = trial.wanted_as_declared
        retyping.retype()
        folding.write_plain_pools(retyping.typed)
        has_new_casts |= retyping.added
    for function in module.functions if has_calls else ():
        if function not in signatures:
            Retyping(editor, answers[0], (), signatures, False, function).keep_block(function.body)
    if has_new_casts or has_calls:
        load_tosa_first(editor)


def _solved(sizes: DeclaredDims | None, type: Type) -> str:
    return str(type.with_dims(sizes) if sizes is not None and type.refinable else type)


def signature(answer: Result, keep: bool) -> Signature:
    function = answer.function
    if keep or function.body.terminator is None:
        inputs = [str(value.type) for value in function.body.arguments]
        return inputs, list(map(str, function.result_types))
    inputs = [_solved(answer.sizes(value), value.type) for value in function.body.arguments]
    return inputs, [_solved(answer.sizes(value), value.type) for value in function.results]


class _Texts(dict[Type, str]):
    def __missing__(self, type: Type) -> str:
        return self.setdefault(type, str(type))


class Retyping(Casts):
    """Types are handled as their printed text, which is what gets written and is quick to compare."""

    def __init__(
        self,
        editor: Editor,
        answer: Result,
        rewritten: Container[Operation],
        signatures: Mapping[Function, Signature],
        drop_casts: bool,
        function: Function | None = None,
    ) -> None:
        super().__init__(editor, function or answer.function)
        self.answer = answer  # of the block that is being retyped
        self.rewritten = rewritten  # ops whose text is someone else's to write
        self.signatures = signatures
        self.drop_casts = drop_casts
        self._text = _Texts()
        self.kept: Container[Value] = ()  # results of casts that keep their types

    def solved(self, value: Value) -> str:
        sizes, type = self.answer.sizes(value), value.type
        if sizes is None or sizes == type.dims:
            return self._text[type]
        return _solved(sizes, type)

    def retype(self) -> None:
        function, body = self.function, self.function.body
        inputs, results = self.signatures[function]
        self._arguments(body, inputs)
        for span, old, new in zip(function.input_spans, function.input_types, inputs):
            self._mention(span, old, new)
        for span, old, new in zip(function.result_spans, function.result_types, results):
            self._mention(span, old, new)
        if self.answer.givens:
            self._refine_kept_arguments()
        self._ops(body.ops)

    def _refine_kept_arguments(self) -> None:
        """Under a kept signature, the user's facts reach the ops through a cast of each argument."""
        body = self.function.body
        vague = [value for value in body.arguments if self.types[value] != self.solved(value)]
        uncast = {value for op in body.walk() if op.name != "tensor.cast" for value in op.operands} if vague else ()
        done = {(*op.operands, *map(str, op.form.result_types)) for op in body.ops if op.name == "tensor.cast"}
        for value in vague:
            if value in uncast and (value, self.solved(value)) not in done:
                self.refine_by_cast(value, self.solved(value))

    def _is_flexible(self, form: Form) -> bool:
        rule = self.answer.options.rule_for(form)
        return rule.retypes and not form.guessed if rule else form.name.startswith("tosa.variable_")

    def _signature_for(self, op: Operation) -> Signature:
        """The types that an op's operands and results must have, if it takes no others."""
        if op.name == "func.return" and self.function in self.signatures:
            return self.signatures[self.function][1], []
        if op.name == "func.call" and (callee := self.editor.module.callee(self.function, op)) in self.signatures:
            assert callee
            return self.signatures[callee]
        return list(map(str, op.form.operand_types)), [str(value.type) for value in op.results]

    def _update(self, op: Operation) -> bool:
        from tosashape.rewrites.writeback import dialects  # pure TOSA never needs it

        return dialects.update(self, op)

    def _mention(self, span: Span, old: Type, new: str) -> None:
        if new != str(old):
            self.editor.replace(span, new)

    def _arguments(self, block: Block, types: Sequence[str]) -> None:
        self.types.update(zip(block.arguments, types))
        for span, value, new in zip(block.argument_spans, block.arguments, types):
            self._mention(span, value.type, new)

    def _ops(self, ops: Sequence[Operation]) -> None:
        types, edits, rewritten, sources = self.types, self.editor.edits, self.rewritten, self.sources
        type_of, key_of = types.__getitem__, self.answer.shape_key
        plans: dict[tuple[object, ...], _Plan] = {}
        for op in ops:
            key = (op.form, *map(type_of, op.operands), *map(key_of, op.results))
            plan = plans.get(key)
            if plan is None:
                if op.name == "tensor.cast" or not self._is_flexible(op.form):
                    self._special(op)
                    continue
                results = list(map(self.solved, op.results))
                plan = plans[key] = results, self._edit(op, [*map(type_of, op.operands), *results])
            results, edit = plan
            if len(results) == 1:
                types[op.results[0]] = results[0]
            else:
                types.update(zip(op.results, results))
            if op not in rewritten:
                if edit:
                    edits.append((op.end + edit[0], op.end + edit[1], edit[2]))
                if sources:
                    self.set_operands(op, list(map(type_of, op.operands)))

    def _edit(self, op: Operation, new: Sequence[str]) -> tuple[int, int, str] | None:
        old, printed, text, origin = op.form.operand_types + op.form.result_types, self._text, self.editor.text, op.end
        changed = [mention for mention in op.form.mentions if new[mention[2]] != printed[old[mention[2]]]]
        if not changed:
            return None
        changed.sort()
        pieces, done = [], changed[0][0]
        for start, end, slot in changed:
            pieces += [text[origin + done : origin + start], new[slot]]
            done = end
        return changed[0][0], done, "".join(pieces)

    def _special(self, op: Operation) -> None:
        if op.name == "tensor.cast":
            self._cast_op(op)
        elif self.answer.follows(op):
            self._control_flow(op)
        elif not (self.answer.options.rule_for(op.form) and self._update(op)):
            self._keep(op)

    def _cast_op(self, op: Operation) -> None:
        (source,), (result,) = op.operands, op.results
        new = str(result.type) if result in self.kept else self.solved(result)
        if self.drop_casts and new == self.types[source] and op.form.operand_types != op.form.result_types:
            self.drop(op)
        else:
            self.write(op, [self.types[source]], [new])

    def _control_flow(self, op: Operation) -> None:
        """An argument's type must hold whenever its region is entered, so it ignores what the region requires."""
        outer = self.answer
        operands, results = [self.types[value] for value in op.operands], list(map(self.solved, op.results))
        first_input = len(op.operands) - len(op.regions[0].arguments)
        for block in op.regions:
            arguments = list(map(_solved, outer.sizes_on_entry(block), [value.type for value in block.arguments]))
            if not block.argument_spans:
                operands[first_input : first_input + len(arguments)] = arguments
            self._arguments(block, arguments)
        # The verifier holds the inputs to each region's arguments, and a loop's to its results and yields too.
        is_loop = op.name == "tosa.while_loop"
        for others in [[self.types[value] for value in block.arguments] for block in op.regions] + [results] * is_loop:
            first = len(operands) - len(others)
            operands[first:] = map(loosened, operands[first:], others)
        self.write(op, operands, results)
        self.depth += 1
        for block in op.regions:
            if not block.argument_spans:
                self.types.update(zip(block.arguments, operands[first_input:]))
            self._region(op, block, operands if is_loop else results)
        self.depth -= 1

    def _region(self, op: Operation, block: Block, receivers: Sequence[str]) -> None:
        outer, inner = self.answer, self.answer.region(block)
        *ops, terminator = block.ops
        if inner:
            self.answer = inner
            self._ops(ops)
            self.answer = outer
        else:
            for each in ops:
                self._keep(each)
        wanted = [self.types[value] for value in terminator.operands] if inner else self._signature_for(terminator)[0]
        if op.name == "tosa.cond_if" or block is op.regions[1]:
            wanted = list(map(loosened, wanted, receivers))
        self.write(terminator, wanted, [])

    def _keep(self, op: Operation) -> None:
        """The op stays as it is, with all that is in its regions, unless it is a call of a function that changed."""
        self.write(op, *self._signature_for(op))
        self.depth += 1
        for region in op.regions:
            self.keep_block(region)
        self.depth -= 1

    def keep_block(self, block: Block) -> None:
        self.types.update((value, str(value.type)) for value in block.arguments)
        for op in block.ops:
            self._keep(op)

    def write(self, op: Operation, operands: Sequence[str], results: Sequence[str]) -> None:
        """Give an op these types, casting the operands that have others."""
        self.set_operands(op, operands)
        self.types.update(zip(op.results, results))
        if edit := self._edit(op, [*operands, *results]):
            self.editor.replace((op.end + edit[0], op.end + edit[1]), edit[2])
