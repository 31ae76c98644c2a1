"""Every stated limit. Past one, the call is refused before the work starts."""

TREES = 20_000
INBAG_TREES = 5_000
EXACT_TREES = 50
VOTERS = 100_000
EXACT_VOTERS = 1_000
LEVELS = 1_000
EXPRESSION_LENGTH = 1_000
EXPRESSION_DEPTH = 50
VALUE_DIGITS = 1_000_000
DEGREE = 100
SIZE = 10**18  # of K, n and B
DEPTH = 64
FINEST_GRID = 64  # brackets, and a regression tree's grid, go up to 2^64 parts
COUNT_DIGITS = 10_000_000
SOLUTION_EXPONENT = 1_000  # a least n goes up to 10^1000...
SEARCH_EXPONENT = 100  # ...and a K or a grid that must be searched for, to 10^100
COMBINATIONS = 100_000
RANGE_DIGITS = 100_000_000
DIGITS = 1_000
CELL_LENGTH = 400
LINE_LENGTH = 100_000_000
UNPACKED_BYTES = 10**9
CURVES = 8

# Not a refusal: past these 3,600 digits, and before str() fails at 4,300, FLINT takes over.
LONG_BITS = 12_000
