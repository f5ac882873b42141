"""Where a network game takes place."""

import ipaddress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from ...errors import InputError

LOOPBACK = "127.0.0.1"
PORT = 1234
"""OpenRA's usual port."""


@dataclass(frozen=True)
class Venue:
    hosting: bool
    address: str
    port: int
    password: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        # OpenRA's handshake holds the password on one line, and drops the spaces around it.
        password = self.password.strip()
        if self.password and not (password and password.isprintable()):
            raise InputError("a password must be one line of printable text, and not only spaces")
        vars(self).update(password=password)

    @classmethod
    def host(cls, port: int = PORT, listen: str = LOOPBACK, password: str = "") -> Self:
        """A lobby of our own, on one of this machine's addresses. Port 0 is any free one."""
        if port not in range(65536):
            raise InputError(f"a port is a number from 0 to 65535, not {port}")
        try:
            address = ipaddress.ip_address(LOOPBACK if listen.lower() == "localhost" else listen.strip("[] "))
        except ValueError:
            raise InputError(
                f"cannot listen on {listen!r}: give one of this machine's IP addresses, or 0.0.0.0 for all"
            ) from None
        return cls(True, str(address), port, password)

    @classmethod
    def join(cls, server: str, password: str = "") -> Self:
        """Someone else's lobby, at `HOST:PORT`, `[IPV6]:PORT` or just `HOST`."""
        try:
            parts = urlsplit(f"//{server.strip()}")
            if parts.hostname and parts.port != 0 and parts.netloc == server.strip() and "@" not in server:
                return cls(False, parts.hostname, parts.port or PORT, password)
        except ValueError:
            pass
        # The text is not repeated, because it may be a URL with the password in it.
        raise InputError(f"cannot join that address: write HOST:PORT, such as {LOOPBACK}:{PORT}")

    @property
    def everywhere(self) -> bool:
        """Whether it listens on all of this machine's addresses."""
        return self.hosting and ipaddress.ip_address(self.address).is_unspecified

    def __str__(self) -> str:
        return f"[{self.address}]:{self.port}" if ":" in self.address else f"{self.address}:{self.port}"
