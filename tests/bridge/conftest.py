from table import table  # noqa: F401
