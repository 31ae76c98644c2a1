"""The three readings of a table of per-tree predictions, for `estimate`."""
