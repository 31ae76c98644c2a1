"""Text to values: expressions, ranges, tables and matrices."""
