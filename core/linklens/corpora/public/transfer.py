"""One file over HTTP, tried again when the server says that it is busy or the file is cut short."""

import hashlib
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from linklens.errors import log
from linklens.progress import duration

_BUSY = (429, 500, 502, 503, 504)
_RETRIES = 5
_RETRIES_IF_CUT = 3
_LONGEST_WAIT_SECONDS = 600


class TransferError(Exception):
    """Its message is the cause alone."""


class _CutShortError(TransferError):
    """Another try may bring the whole file."""


class _AnnouncedRetry(Retry):
    def sleep(self, response: Any = None) -> None:
        if response is not None and (seconds := self.get_retry_after(response)):
            if seconds > _LONGEST_WAIT_SECONDS:
                raise TransferError(f"the server asks for a wait of {duration(seconds)}")
            log.warning(f"The server is busy (HTTP {response.status}), and asks for a wait of {duration(seconds)}.")
        super().sleep(response)


def transfer(url: str, sha256: str) -> bytes:
    for _ in range(_RETRIES_IF_CUT):
        try:
            return _transfer_once(url, sha256)
        except _CutShortError as error:
            log.warning(f"{url} did not arrive whole ({error}). Trying again.")
    return _transfer_once(url, sha256)


def _cause(error: requests.RequestException, url: str) -> str:
    """In plain words, where the library's own name its classes."""
    if error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}".strip()
    if isinstance(error, ValueError):
        return "that is not a web address"
    host = urlsplit(url).hostname
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy could not be reached, or refused"
    if isinstance(error, requests.exceptions.SSLError):
        return f"no secure connection to {host} could be made"
    return f"{host} could not be reached, or did not answer"


def _transfer_once(url: str, sha256: str) -> bytes:
    # With no connection at all, trying again would only delay the message.
    retry = _AnnouncedRetry(_RETRIES, connect=0, status_forcelist=_BUSY, backoff_factor=0.5, raise_on_status=False)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, timeout=30, stream=True)
            response.raise_for_status()
        except requests.RequestException as error:
            raise TransferError(_cause(error, url)) from error
        try:
            data = response.content
        except requests.RequestException as error:  # urllib3 tries again only until the headers have come
            raise _CutShortError("the connection broke off") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        # With no length announced, a cut looks like the end.
        failure = TransferError if "Content-Length" in response.headers else _CutShortError
        raise failure("its checksum is wrong, so it was discarded")
    return data
