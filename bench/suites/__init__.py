"""Each module has `cases(plan)`, which yields the rows of one table."""
