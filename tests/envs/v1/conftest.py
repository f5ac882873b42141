from staging_v1 import stage  # noqa: F401
