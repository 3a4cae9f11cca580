from tosashape.vocabulary import rule


@rule("tosa.custom:Convolution2DTransposeBias", operands="input filter bias")
def up(op):
    n, h, w, _ = op.operand(0, rank=4)
    return n, 2 * h, 2 * w, op.operand(1, rank=4)[0]
