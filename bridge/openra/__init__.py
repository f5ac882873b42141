"""The user's own OpenRA, hosted in worker processes."""
