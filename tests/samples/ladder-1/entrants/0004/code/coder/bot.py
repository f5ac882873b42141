"""A bot that forfeits with the words in its data file."""

from pathlib import Path


class Bot:
    spec = "v1"

    def act(self, batch):
        raise ValueError(Path("words.txt").read_text())
