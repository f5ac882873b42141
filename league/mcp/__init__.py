"""One seat of a game, served to a language model over the Model Context Protocol."""
