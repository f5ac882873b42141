"""Just enough of OpenRA's protocol for a mock to shake hands."""

import struct

HANDSHAKE, ORDERS = 7, 21


def _text(text):
    data, size = text.encode(), b""
    length = len(data)
    while length >= 128:
        size, length = size + bytes([length & 127 | 128]), length >> 7
    return size + bytes([length]) + data


def _handshake(name, fields, more=""):
    lines = "".join(f"\t{key}: {value}\n" for key, value in fields.items())
    return b"\xfe" + _text(name) + _text(f"Handshake:\n{lines}{more}")


def request(**fields):
    return _handshake("HandshakeRequest", fields)


def response(name, **fields):
    return _handshake("HandshakeResponse", fields, f"Client:\n\tName: {name}\n")


def order(name, text):
    return b"\xff" + _text(name) + struct.pack("<h", 4) + _text(text)


def from_server(order):
    return struct.pack("<iii", len(order) + 4, 0, 0) + order


def from_client(order):
    return struct.pack("<ii", len(order) + 4, 0) + order
