"""Questions asked of many players or seasons: rankings and ablations."""
