"""The `openra-league` command."""
