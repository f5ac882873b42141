"""The files that the league reads and writes, and those that ship with it."""
