"""What the web server adds to Streamlit's: a name for each browser, and rules that keep data in."""

import asyncio
import gc
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from . import load_job, tab
from .upload_store import REMEMBERED_DAYS

COOKIE = "cutline-browser"
TIDY_SECONDS = 10
_ONLY_THIS_HOST = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:"


def base_path() -> str:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    return f"/{base}/" if base else "/"


def browser_name(cookies: Mapping[str, str], tab_id: str) -> str:
    """The name in the cookie. Where cookies are refused, each tab is a browser of its own."""
    return f"cookie {cookies[COOKIE]}" if cookies.get(COOKIE) else f"tab {tab_id}"


class NameBrowsers:
    """Sets the cookie that uploads are kept under. Scripts cannot read it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in Headers(scope=scope).get("accept", ""):
            await self.app(scope, receive, send)
            return
        visit = HTTPConnection(scope)
        name = visit.cookies.get(COOKIE, "")
        is_secure = visit.headers.get("x-forwarded-proto", visit.url.scheme) == "https"
        cookie = (
            f"{COOKIE}={name if name.isalnum() and name.isascii() else secrets.token_hex(32)}; "
            f"Path={base_path().rstrip('/') or '/'}; Max-Age={REMEMBERED_DAYS * 86_400}; "
            f"HttpOnly; SameSite=Lax{'; Secure' * is_secure}"
        )

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def _only_allowed_hosts(app: ASGIApp) -> ASGIApp:
    """Apply `server.allowedHosts` to HTTP. Streamlit applies it only to the WebSocket."""
    # Streamlit lists an IPv6 address bare, and takes an empty list to allow every name.
    hosts = [f"[{host}]" if ":" in host else host for host in st.get_option("server.allowedHosts")]
    return TrustedHostMiddleware(app, hosts or None, www_redirect=False)


class OnlyThisHost:
    """Forbids the page to contact other hosts, and turns away other sites' pages.

    Streamlit turns them away too, but first asks an outside service for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Content-Security-Policy", _ONLY_THIS_HOST)
            await send(message)

        if scope["type"] == "lifespan" or _is_own_page(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Requests from other sites are refused.", 403)(
                scope, receive, send
            )


def _is_own_page(headers: Headers) -> bool:
    origin = headers.get("origin")
    if origin is None or origin in st.get_option("server.corsAllowedOrigins"):
        return True
    return urlsplit(origin).netloc == headers.get("host")


def _warm_up() -> None:
    """Import what the pages will need, so that no visitor waits for it."""
    for module in ("pandas", "pyarrow.parquet", "scipy.stats", "scipy.cluster.hierarchy"):
        import_module(module)
    # Streamlit collects garbage after every run. This spares it the walk through the libraries.
    gc.freeze()


async def _keep_tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        await asyncio.to_thread(tab.tidy)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _warm_up()
    load_job.files()
    tidying = asyncio.create_task(_keep_tidy())
    yield
    tidying.cancel()


MIDDLEWARE = [Middleware(_only_allowed_hosts), Middleware(OnlyThisHost), Middleware(NameBrowsers)]
