from staging import stage  # noqa: F401
