"""HTTP for a long download: it backs off when asked to, and its failures say what to do next."""

import time
from collections.abc import Callable

import requests
import urllib3
from requests.adapters import HTTPAdapter

from harmonize.errors import HarmonizeError
from harmonize.progress import log
from harmonize.version import __version__

CONNECTIONS = 4
_TIMEOUT_SECONDS = 60
# With eight retries that double it, about six minutes in all.
_BACKOFF_SECONDS = 2.0
_ATTEMPTS_AT_A_BODY = 3


class _SpokenRetry(urllib3.Retry):
    _quiet_until = 0.0

    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        seconds = (response is not None and self.get_retry_after(response)) or self.get_backoff_time()
        if response is not None and seconds and time.monotonic() > _SpokenRetry._quiet_until:
            _SpokenRetry._quiet_until = time.monotonic() + seconds  # One line for all the threads.
            log(f"The server answered {response.status}; trying again in {seconds:.0f} s")
        super().sleep(response)


def failure(address: str, why: str) -> HarmonizeError:
    return HarmonizeError(
        "download_failed",
        f"cannot download {address}: {why}; a rerun goes on from here, and --data DIR uses a local copy",
    )


class Fetcher:
    def __init__(self) -> None:
        retry = _SpokenRetry(
            total=8,
            connect=2,
            other=0,
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=_BACKOFF_SECONDS,
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"harmonize/{__version__}"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def get(self, address: str, read: Callable[[requests.Response], None]) -> None:
        """`read` gets the response as a stream, and a new one if the stream breaks off."""
        for _ in range(_ATTEMPTS_AT_A_BODY):
            try:
                response = self._session.get(address, stream=True, timeout=_TIMEOUT_SECONDS)
            except requests.RequestException as error:
                raise failure(address, _root_cause(error)) from None
            with response:
                if response.status_code == 429:
                    raise failure(address, "the server still answers 429, too many requests, so wait half an hour")
                try:
                    return read(response)
                except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                    why = f"the transfer broke off ({_root_cause(error)})"
        raise failure(address, why)


def _root_cause(error: BaseException) -> str:
    """Each layer wraps the one below in a longer message."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__
