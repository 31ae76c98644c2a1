"""Every stated limit. Past one, the call is refused before the work starts."""

TREES = 20_000
EXACT_TREES = 50
EXPRESSION_LENGTH = 1_000
EXPRESSION_DEPTH = 50
VALUE_DIGITS = 1_000_000
DEGREE = 100
SIZE_EXPONENT = 18  # K, n and B go up to 10^18
DEPTH = 64
COUNT_DIGITS = 10_000_000
SOLUTION_EXPONENT = 1_000  # a least n goes up to 10^1000...
SEARCH_EXPONENT = 100  # ...and an n, a K or a grid that must be searched for, to 10^100
COMBINATIONS = 100_000
RANGE_DIGITS = 100_000_000
DIGITS = 1_000
CELL_LENGTH = 400
LINE_LENGTH = 100_000_000
CURVES = 8
