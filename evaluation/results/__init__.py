"""Results that were kept elsewhere."""
