"""Where the server listens, the names that it answers to, and what keeps tokens secret there."""

import errno
import os
import re
import secrets
import socket
import ssl
import sys
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from typing import NoReturn, Self

import platctl

USUAL_PORT = 8140
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_SHORTEST_TOKEN = 16
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]{2,45})\]|([\w.-]{1,253}?)\.?)(?::\d{1,5})?", re.ASCII)


class Listener:
    """A listening socket. Without a `port` it takes the usual one, or else any that is free."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int | None = None,
        certificate: Path | None = None,
        key: Path | None = None,
        behind_proxy: bool = False,
        allowed: Iterable[str] = (),
    ) -> None:
        host, allowed = host.strip("[]").lower(), list(allowed)
        family, place = _resolved(host, port)
        address = ip_address(place[0])
        given = os.environ.get("PLATCTL_TOKEN", "").strip()
        self.token, self.token_was_given = given or secrets.token_urlsafe(32), bool(given)
        self.tls = _tls(certificate, key)
        self.behind_proxy = behind_proxy
        if not (address.is_loopback or self.tls or behind_proxy):
            _refuse(
                f"On {host}, tokens would cross the network unencrypted.",
                "Give --certificate and --key, or --behind-proxy if a proxy speaks HTTPS for it.",
            )
        if len(self.token) < _SHORTEST_TOKEN and (behind_proxy or not address.is_loopback):
            _refuse(
                "PLATCTL_TOKEN is too short for a server that other machines can reach.",
                f"Give it at least {_SHORTEST_TOKEN} random characters, or unset it.",
            )
        self.names = {*LOOPBACK_NAMES, host, *map(_allowed_name, allowed)}
        if address.is_unspecified:
            self.names |= {socket.gethostname().lower(), socket.getfqdn().lower()}
            host = socket.gethostname().lower() if self.tls else "127.0.0.1"
        self.notes: list[str] = []
        self.socket = self._listening(family, place, may_move=port is None)
        self.port: int = self.socket.getsockname()[1]
        scheme, name = "https" if self.tls else "http", f"[{host}]" if ":" in host else host
        self.origin = f"{scheme}://{name}:{self.port}"
        self.public_origin = f"https://{allowed[0]}" if behind_proxy and allowed else self.origin

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def _listening(self, family: int, place: tuple[str, int], may_move: bool) -> socket.socket:
        try:
            return _bound(family, place)
        except OSError as error:
            is_taken = error.errno == errno.EADDRINUSE
            if may_move and (is_taken or error.errno == errno.EACCES):
                self.notes.append(f"Port {place[1]} is taken, so this server has another.")
                return self._listening(family, (place[0], 0, *place[2:]), may_move=False)
            if is_taken:
                cause = f"Port {place[1]} is taken by another program, perhaps another platctl."
                remedy = "Stop that one, or choose another port with --port."
            else:
                cause = f"Cannot listen on {place[0]}, port {place[1]}: {error.strerror}."
                remedy = "Give --host an address of this machine, and --port a number above 1023."
            raise platctl.PlatctlError(cause, remedy, code=platctl.Code.INVALID_ARGUMENT) from None


def name_in(authority: str) -> str | None:
    """The name or address in a Host header, without its port."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2]) if found else None


def _allowed_name(typed: str) -> str:
    remedy = "Give --allow-host one name, as in steel.example.com, with no https:// and no *."
    return name_in(typed) or _refuse(f"{typed} is not a host's name.", remedy)


def _resolved(host: str, port: int | None) -> tuple[int, tuple[str, int]]:
    if port is not None and not 0 <= port < 2**16:
        _refuse(f"There is no port {port}.", "Give --port a number from 0 to 65535.")
    port = USUAL_PORT if port is None else port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        _refuse(f"There is no host named {host}.", "Give --host an address of this machine.")
    family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, place  # type: ignore[return-value]


def _bound(family: int, place: tuple[str, int]) -> socket.socket:
    # asyncio turns Nagle's delay off only for a socket that names its protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform == "win32":  # where SO_REUSEADDR would let another program share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            # asyncio does not set this there, and connections inherit it.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if place[0] == "::":
            listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        listener.bind(place)
        listener.listen(socket.SOMAXCONN)
    except OSError:
        listener.close()
        raise
    return listener


def _tls(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key:
            _refuse("--key needs its certificate.", "Give --certificate too.")
        return None
    for path in filter(None, (certificate, key)):
        path.open("rb").close()  # OpenSSL would not say which file it cannot read
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")  # or it would ask for one
    except ssl.SSLError:
        _refuse(
            f"{certificate} and {key or 'what it holds'} are not a certificate and its key.",
            "Give --certificate and --key in PEM format, and a key without a passphrase.",
        )
    return context


def _refuse(cause: str, remedy: str) -> NoReturn:
    raise platctl.UsageError(cause, remedy, code=platctl.Code.INVALID_ARGUMENT)
