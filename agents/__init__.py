"""Players that act through the Policy interface: scripted bots and learned networks."""
