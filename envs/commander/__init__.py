"""What Specs share to turn actions into orders, from one player's Frame and the static map alone."""
