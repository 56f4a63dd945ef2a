"""Writes results to a folder: a whole datasheet, or a single page."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ccaudit_audit.engine import Results
from ccaudit_audit.engine.store import Store
from ccaudit_audit.render import wording
from ccaudit_audit.render.answers import Answers, questions, read_answers, start_answers
from ccaudit_audit.render.body import lay_out
from ccaudit_audit.render.card import data_set_card
from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.croissant import croissant
from ccaudit_audit.render.data_files import csv_blocks, results_json
from ccaudit_audit.render.destination import Content, publish
from ccaudit_audit.render.document import Node, in_files
from ccaudit_audit.render.methods_kit import methods_kit
from ccaudit_audit.render.own_card import OwnCard
from ccaudit_audit.render.privacy import short_path
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.html import HtmlWriter, html_page
from ccaudit_audit.render.writers.markdown import MarkdownWriter
from ccaudit_audit.render.writers.typst import pdf_document
from ccaudit_core.files.storage import PathLike


def write_datasheet(
    results: Results,
    out: PathLike,
    answers: PathLike | None = None,
    templates: PathLike | None = None,
    card: OwnCard | None = None,
    store: Store | None = None,
) -> None:
    """`answers` defaults to answers.yaml in `out`. Files in the folder `templates` replace our own."""
    given = read_answers(out, answers)
    composer = Composer(results, Templates(templates), store, short_path(str(out).rstrip("/\\")))
    card = card or OwnCard()
    context = datasheet_context(results, given)
    context["card_licence"] = card.header.get("license")
    context["layout"] = lay_out(composer.sections, results.run)
    title = context["title"]
    document = composer.document("datasheet.md.j2", **context)
    with ThreadPoolExecutor(1) as beside:  # Typst sets the PDFs while the other files are made.
        parts = in_files(document, "pdf")
        pdfs = beside.map(partial(pdf_document, templates=composer.templates), parts.values())
        files = _page_files(composer, "datasheet", document) | methods_kit(composer, title, document)
        files.update(zip(parts, pdfs, strict=True))
    for name, part in in_files(document, "md").items():
        files[name] = MarkdownWriter().write(part).encode()
    body = composer.document("card.md.j2", **context, has_own_text=bool(card.before))
    files["card/README.md"] = data_set_card(results, title, given, body, card)
    description = " ".join(block.plain for block in composer.document("description.md.j2").children)
    files["croissant.json"] = croissant(results, title, given, description)
    publish(out, files)
    if answers is None:
        start_answers(out)


def datasheet_context(results: Results, answers: Answers) -> dict[str, Any]:
    study = (results.run["manifest"] or {}).get("collection", {}).get("study", {})
    title = wording.text(answers["title"] or study.get("name") or results.run["corpus"])
    return {"title": title, "answers": answers, "questions": questions(), "card_licence": None}


def write_page(
    results: Results,
    out: PathLike,
    name: str,
    templates: Templates | None = None,
    writer: HtmlWriter | None = None,
    **context: Any,
) -> None:
    """Writes NAME.html and NAME.md from the template NAME.md.j2, with the results, tables and figures."""
    composer = Composer(results, templates or Templates(), address_of=writer.address_of if writer else None)
    document = composer.document(f"{name}.md.j2", layout=lay_out(composer.sections, results.run), **context)
    markdown = {f"{name}.md": MarkdownWriter().write(document).encode()}
    publish(out, _page_files(composer, name, document, writer) | markdown)


def _page_files(
    composer: Composer, name: str, document: Node, writer: HtmlWriter | None = None
) -> dict[str, Content]:
    files: dict[str, Content] = {"results.json": results_json(composer.results)}
    for table_name, table in composer.results.tables.items():
        files[f"tables/{table_name}.csv"] = csv_blocks(table)
    for picture in composer.pictures.values():
        stem = f"figures/{picture.name}"
        files[f"{stem}.pdf"], files[f"{stem}.png"] = picture.pdf, picture.png
        files[f"{stem}.csv"] = csv_blocks(picture.data)
    files[f"{name}.html"] = html_page(document, composer.templates, writer).encode()
    return files
