"""The address at which other devices reach the app."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

EVERYWHERE = "0.0.0.0"


def is_this_computer(host: str) -> bool:
    """Whether the name means something else on every device."""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"


def address_for_others(url: str, listening_on: str, own_address: Callable[[], str | None]) -> str | None:
    """`url` is how this browser reaches the app. None if no other device can."""
    parts = urlsplit(url)
    if not is_this_computer(parts.hostname or ""):
        return url
    host = own_address() if listening_on in ("", EVERYWHERE, "::") else listening_on
    if not host or is_this_computer(host):
        return None
    return parts._replace(netloc=f"{host}:{parts.port or 80}").geturl()
