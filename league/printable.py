"""Showing users' text as it is."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing, and that XML forbids."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
