"""The season recipes that ship with the package."""
