"""Finds templates, in the user's folder first."""

import marshal
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jinja2.ext import Extension

from ccaudit_audit.render import wording
from ccaudit_core.errors import InputError
from ccaudit_core.files.prepared import PREPARED, kept
from ccaudit_core.files.storage import PathLike, key_of

_IN_PLUGIN = "The template of the plug-in "
_LONE_TAG = re.compile(r"^[ \t]*(\{[%#](?:(?![%#]\}).)*?)(-?[%#]\})[ \t]*\r?\n", re.MULTILINE | re.DOTALL)


class _LoneTags(Extension):
    """A tag on a line of its own leaves no empty line, while a tag within a line keeps the line's end."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return _LONE_TAG.sub(r"\1\n\2", source)


class _CompilingOnce(jinja2.Environment):
    """Keeps each template's code on disk. Give it `optimized=False`, or filters would run as it compiles."""

    def compile(self, source: Any, name: Any = None, filename: Any = None, *more: Any, **options: Any) -> Any:
        anew = partial(super().compile, source, name, filename, *more, **options)
        key = key_of(source, filename, Path(__file__).read_bytes(), jinja2.__version__, sys.version)
        return marshal.loads(kept(f"{PREPARED}/templates/{key_of(name)}", key, lambda: marshal.dumps(anew())))


class Templates:
    def __init__(self, overrides: PathLike | None = None) -> None:
        self._overrides = None if overrides is None else Path(str(overrides)).expanduser().absolute()
        loaders: list[jinja2.BaseLoader] = [jinja2.PackageLoader("reports_templates", ".")]
        if self._overrides:
            if not self._overrides.is_dir():
                raise InputError(f"{overrides}: no such folder. Give --templates a folder of templates.")
            if not any((self._overrides / name).is_file() for name in loaders[0].list_templates()):
                raise InputError(
                    f"{overrides}: this folder holds none of ccaudit's templates. Copy one from "
                    f"{files('reports_templates')} under the same path, as sections/overview.md.j2."
                )
            loaders.insert(0, jinja2.FileSystemLoader(self._overrides, encoding="utf-8-sig"))
        self._loaders = loaders

    def _environment(
        self, kind: type[jinja2.Environment], *more: jinja2.BaseLoader, **options: Any
    ) -> jinja2.Environment:
        environment = kind(
            loader=jinja2.ChoiceLoader([*self._loaders, *more]),
            undefined=jinja2.StrictUndefined,
            extensions=[_LoneTags],
            keep_trailing_newline=True,
            **options,
        )
        environment.filters.update(wording.FILTERS)
        environment.tests["missing"] = wording.missing
        return environment

    def markdown_environment(
        self, hold: Callable[[Any], str], plugins: Mapping[str, str]
    ) -> jinja2.Environment:
        """Every printed value passes through `hold`. `plugins` holds their templates, by section."""
        own = {f"sections/{name}.md.j2": (text, _IN_PLUGIN + name, None) for name, text in plugins.items()}
        finalize = jinja2.pass_context(lambda _, value: hold(value))
        return self._environment(
            _CompilingOnce,
            jinja2.FunctionLoader(own.get),
            autoescape=True,
            finalize=finalize,
            optimized=False,
        )

    def fill(self, name: str, **context: Any) -> str:
        """A frame around text that is already written in its format. Only HTML is escaped here."""
        with self.explained():
            environment = self._environment(jinja2.Environment, autoescape=name.endswith(".html.j2"))
            return environment.get_template(name).render(context)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """A fault in one of the user's templates becomes one line that names the place."""
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frames[:] = [f for f in frames if f.filename.endswith(".j2") or f.filename.startswith(_IN_PLUGIN)]
            file = frames[-1].filename if frames else ""
            overridden = self._overrides and Path(file).is_relative_to(self._overrides)
            if not (overridden or file.startswith(_IN_PLUGIN)):
                raise
            place = f"{file}, line {frames[-1].lineno}"
            raise InputError(f"{place}: {wording.text(error)}. Mend the template.") from None
