"""The scripted bots' strategies, and the rules that play them."""
