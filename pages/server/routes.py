"""Cutline's own addresses: the browser's scripts, uploads and downloads."""

import hashlib
import io
import json
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, unquote

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from metrics.analysis import request as said
from metrics.core.messages import InputError, quoted
from metrics.reading.dataset import Progress, Source, load
from metrics.saved.format import AnySaved, is_saved_analysis, parse_saved
from metrics.saved.restore import is_its_data, restored
from metrics.views import assets

from .load_job import LoadJob
from .middleware import base_path, browser_name
from .tab import TABS, Tab
from .upload_store import UPLOADS, Data, Upload

_SCRIPTS = assets.modules() | {"plotly.min.js": assets.plotly_bundle()}
# In the path, so that browsers may keep the scripts for good and still never mix two versions.
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SCRIPTS.values())).hexdigest()


def url(name: str) -> str:
    return f"{base_path()}cutline-{name}"


def scripts_url() -> str:
    return url(f"scripts/{_VERSION[:12]}/")


def upload_limit_mb() -> int:
    return int(st.get_option("server.maxUploadSize"))


async def _script(request: Request) -> Response:
    path = _SCRIPTS.get(request.path_params["name"])
    if path is None:
        return PlainTextResponse("Not found", 404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(path, media_type="text/javascript", headers=headers)


def _tab(request: Request, tab_id: str) -> Tab | None:
    return TABS.get((browser_name(request.cookies, tab_id), tab_id))


async def _upload(request: Request) -> Response:
    """The body is the files one after another; a header lists their names and sizes."""
    tab = _tab(request, request.headers.get("cutline-tab", ""))
    if tab is None:
        return PlainTextResponse("Cutline has been restarted. Reload the page.", 409)
    try:
        listed = json.loads(unquote(request.headers.get("cutline-files", "")))
        sizes = [(str(name), int(size)) for name, size in listed]
    except (ValueError, TypeError, OverflowError):
        return PlainTextResponse("The list of files is malformed.", 400)
    is_added = "cutline-add" in request.headers
    # The file that is on show, or one that is waiting for its other half.
    data = tab.data if is_added else tab.job and tab.job.error and tab.job.data
    earlier = data.table if isinstance(data, Upload) else None
    tab.begin(job := LoadJob("Receiving"))
    try:
        sources = _without_saved(tab, await _receive(request, sizes, job))
    except ClientDisconnect:
        job.fail(InputError("The upload was cut off. Drop the file again."))
    except InputError as error:
        job.fail(error)
    else:
        saved, shown = tab.saved, tab.data

        def fetch(progress: Progress) -> tuple[Data, said.Request]:
            taken = [file.name for file in earlier.files] if earlier else []
            named = [replace(s, name=f"{s.name} (new)") if s.name in taken else s for s in sources]
            table = load(named, progress, saved.request.reading.encoding if saved else None)
            if earlier and (is_added or earlier.is_half_of(table)):
                table = earlier.with_files_of(table)
            kept = restored(saved, table).for_the_page() if saved else None
            progress("Reading", None)  # ends here if another upload has begun
            upload = UPLOADS.keep(tab.browser, table)
            return upload, kept or tab.request_for(upload)

        if sources:
            job.start(fetch)
        elif saved and shown and bool(await run_in_threadpool(_is_its_data, saved, shown)):
            tab.restore(saved, shown)
        else:
            tab.begin(None)
    return Response(status_code=204)


def _without_saved(tab: Tab, sources: list[Source]) -> list[Source]:
    """The sources that are data. A saved analysis among them is left waiting in the tab."""
    found = {
        s: s.content
        for s in sources
        if isinstance(s.content, bytes) and is_saved_analysis(s.content)
    }
    if len(found) > 1:
        raise InputError("Several of these are saved analyses. Drop one, with its data.")
    for source, content in found.items():
        tab.saved = parse_saved(content, source.name)
    return [source for source in sources if not any(source is each for each in found)]


def _is_its_data(saved: AnySaved, data: Data) -> bool:
    with suppress(InputError):
        return data.table is not None and is_its_data(saved, data.table)
    return False


async def _receive(request: Request, sizes: list[tuple[str, int]], to: LoadJob) -> list[Source]:
    """Into memory, never through a temporary file."""
    for name, size in sizes:
        if not 0 <= size <= upload_limit_mb() << 20:
            raise InputError(
                f"{quoted(name)} is over {upload_limit_mb():,} MB, the limit for uploads. Open it "
                "by path: cutline serve FILE."
            )
    body, total = io.BytesIO(), sum(size for _, size in sizes)
    async for block in request.stream():
        if body.tell() + len(block) > total:
            break
        body.write(block)
        to.status = "Receiving", body.tell() / (total or 1)
    if body.tell() != total:
        raise ClientDisconnect
    body.seek(0)
    if len(sizes) == 1:  # spares a copy
        return [Source(sizes[0][0], body.getvalue())]
    return [Source(name, body.read(size)) for name, size in sizes]


async def _download(request: Request) -> Response:
    """Once, and only to the browser that asked for it."""
    for (name, tab_id), tab in list(TABS.items()):
        file, is_own = tab.file, name == browser_name(request.cookies, tab_id)
        if file and is_own and file.token == request.path_params["token"]:
            tab.file = None
            headers = {
                "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name)}",
                "Cache-Control": "no-store",
            }
            return Response(file.content, headers=headers, media_type="application/octet-stream")
    return PlainTextResponse("Not found", 404)


async def _leaving(request: Request) -> Response:
    tab_id = (await anext(request.stream(), b"")).decode(errors="replace")
    if tab := _tab(request, tab_id):
        tab.leave()
    return Response(status_code=204)


ROUTES = [
    Route("/{base:path}cutline-scripts/{version}/{name}", _script),
    Route("/{base:path}cutline-upload", _upload, methods=["POST"]),
    Route("/{base:path}cutline-download/{token}", _download),
    Route("/{base:path}cutline-leaving", _leaving, methods=["POST"]),
]
