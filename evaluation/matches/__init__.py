"""Playing games between players, and the statistics of a match."""
