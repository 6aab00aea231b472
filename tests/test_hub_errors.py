"""What the real Hub client makes of a loopback server's refusals."""

import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from harmonize.errors import HarmonizeError
from harmonize.store.hub import NotOnHubError, download
from tests.servers import serving


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [
        (403, {"X-Error-Message": "Token lacks a scope"}, r"403 \(Token lacks a scope\).*token"),
        (404, {}, "404.*HF_ENDPOINT"),
        (429, {}, "429.*too many requests"),
        (503, {}, "503.*try again later"),
        (200, {}, "not a Hub's"),
        (404, {"X-Error-Code": "EntryNotFound"}, "no such file"),
    ],
)
def test_a_refusal_is_not_called_being_offline(monkeypatch, tmp_path, status, headers, cause):
    monkeypatch.setattr(_http, "time", SimpleNamespace(**vars(time) | {"sleep": lambda _: None}))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving(lambda _: (status, headers, b"")) as (address, asked):
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        with pytest.raises(HarmonizeError, match=cause) as raised:
            download("someone/ours", "harmony.safetensors")
    assert asked
    assert isinstance(raised.value, NotOnHubError) == ("X-Error-Code" in headers)
    assert "online" not in raised.value.message
