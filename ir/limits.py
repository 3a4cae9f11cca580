"""Limits on input, far above real use. Input past one is refused before it costs time or memory."""

MAX_NESTING = 100  # regions inside regions
MAX_RANK = 64
MAX_DIGITS = 40  # of an integer in a type, an attribute or an expression
MAX_SHAPE_LENGTH = 1024  # entries of a shape constant or an attribute list
MAX_ALIAS_GROWTH = 100  # times the text's length, once its aliases of function types are written out
MAX_RESULTS = 65_536  # of one op
MAX_EXPRESSION_LENGTH = 100_000  # characters
MAX_EXPRESSION_DEPTH = 60  # divisions, minima and maxima inside each other
MAX_PRODUCT_TERMS = 4096  # of a product, multiplied out
MAX_DEGREE = 128  # factors in one term
MAX_COEFFICIENT = 2**512
MAX_DIM = 2**63 - 1  # MLIR stores a dim as an int64
MAX_INT32 = 2**31 - 1  # of a dim, an attribute or an offset in a flatbuffer
MAX_FOLLOWED = 64  # entries of a constant that rules get to see: the padding of a tensor of TOSA's highest rank
# An outside program may hang on a damaged file. These are many times what a conversion takes.
TOOL_SECONDS = 20
TOOL_SECONDS_PER_MB = 20
MAX_TOOL_SECONDS = 24 * 3600
