"""The parts of `estimate`: reading the tables, and the words for each kind of answer."""
