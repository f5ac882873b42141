"""A season's settings, and how they follow from what a user asks for."""
