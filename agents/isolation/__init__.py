"""Playing a user's Policy in a process of its own, against a clock. This is no sandbox."""
