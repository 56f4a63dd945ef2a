"""The explorer's addresses. All its pages lie side by side, so that their links can be relative."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ccaudit_audit.explore import labelling
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.document import document_page
from ccaudit_audit.explore.index_search import reading_text
from ccaudit_audit.explore.searching import search_csv, search_page
from ccaudit_audit.explore.session import Session
from ccaudit_audit.explore.thresholds import threshold_page
from ccaudit_audit.render.templates import Templates
from ccaudit_core.errors import CcauditError

Context = Callable[[Session, Address], dict[str, Any]]


class Pages:
    def __init__(self, session: Session, templates: Templates) -> None:
        self._session, self._templates = session, templates

    def app(self, token: str) -> Starlette:
        own = StaticFiles(directory=str(files("reports_templates") / "explore" / "static"))
        routes = [
            Route("/", lambda _: FileResponse(self._session.datasheet / "datasheet.html")),
            Route("/search", self._page("search", search_page)),
            Route("/search.csv", self._csv),
            Route("/document", self._page("document", document_page)),
            Route("/threshold", self._page("threshold", threshold_page)),
            Route("/review", self._page("review", _review_page)),
            Route("/draw", self._draw, methods=["POST"]),
            Route("/label", self._label, methods=["POST"]),
            Mount("/static", own),
            Mount("/", StaticFiles(directory=self._session.datasheet)),
        ]
        failures = dict.fromkeys((CcauditError, OSError), self._refusal)
        return Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=failures)

    def _html(self, name: str, status: int = 200, **context: Any) -> Response:
        run, share = self._session.results.run, self._session.share
        page = self._templates.fill(f"explore/{name}.html.j2", run=run, share=share, current=name, **context)
        return HTMLResponse(page, status)

    def _page(self, name: str, context: Context) -> Callable[[Request], Response]:
        return lambda request: self._html(name, **context(self._session, _address(request)))

    def _csv(self, request: Request) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="documents.csv"'}
        return StreamingResponse(search_csv(self._session, _address(request)), 200, headers, "text/csv")

    def _draw(self, _: Request) -> Response:
        with reading_text:
            if not self._session.sheet.exists():
                self._session.draw()
        return RedirectResponse("review", 303)

    async def _label(self, request: Request) -> Response:
        form = Address.of(parse_qsl((await request.body()).decode(errors="replace")))
        following = await run_in_threadpool(
            labelling.save_label, self._session.sheet, form.get("item"), form.get("label")
        )
        return RedirectResponse(f"review?number={following}" if following else "review", 303)

    def _refusal(self, _: Request, error: Exception) -> Response:
        return self._html("refusal", 400, message=str(error))


def _address(request: Request) -> Address:
    return Address.of(request.query_params.multi_items())


def _review_page(session: Session, address: Address) -> dict[str, Any]:
    return labelling.review_page(session.sheet, address.number("number", 0))
