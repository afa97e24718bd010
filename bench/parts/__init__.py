"""Each module here is a part of the benchmark: its `run(plan)` prints a table."""
