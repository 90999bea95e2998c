"""Who may start jobs, change stored results and name local paths."""

import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def may_operate(listening_on: str | None, headers: Mapping[str, str]) -> bool:
    """Everyone, if the owner allows it. Otherwise only when nobody but this machine can have sent the request.

    A proxy or a tunnel can open a loopback server to the world, so the request's headers are checked too.
    """
    if os.environ.get("LINKLENS_ALLOW_JOBS") == "1":
        return True
    named = {name.lower(): value for name, value in headers.items()}
    host = "//" + named.get("host", "localhost")
    try:
        asked_for = urlsplit(host)
        page_from = urlsplit(named.get("origin", host))
        is_direct = asked_for.port == page_from.port  # a proxy may rewrite Host, but the browser says where it went
    except ValueError:
        return False
    is_local = all(map(_is_loopback, (listening_on, asked_for.hostname, page_from.hostname)))
    return is_local and is_direct and not _PROXY_HEADERS & named.keys()
