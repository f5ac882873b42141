"""Playing games and judging them: matches, statistics, ratings and replays."""
