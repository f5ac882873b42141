"""Reading and writing tables of results, such as CSV and PGN files."""
