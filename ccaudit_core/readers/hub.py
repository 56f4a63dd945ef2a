"""Data sets on the Hugging Face Hub: their addresses, and the files of a path, or of a config and split."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

import yaml
from fsspec.utils import glob_translate
from upath import UPath

from ccaudit_core.errors import InputError, Unavailable, first_few
from ccaudit_core.net.downloads import hub_address, require_answer
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.remote_files import Server, WebOrigin, with_retries
from ccaudit_core.runtime.progress import log

ADDRESS_FORM = "hf://OWNER/NAME?config=CONFIG&split=SPLIT"
GLOB = re.compile(r"[*?[]")
_ADDRESS = re.compile(
    r"hf://(?P<prefix>datasets/)?(?P<repository>[^/@?]*(?:/[^/@?]+)?)"
    r"(?:@(?P<revision>refs/(?:convert|pr)/[^/?]+|[^/?]+))?/?(?P<path>.*?)/?(?:\?(?P<query>\w+=.*))?"
)
_CARD_HEAD = re.compile(r"\s*---\s*\n(.*?)\n---", re.DOTALL)
# Any other setting of a config, such as `filters` or `sep`, changes what its files mean.
_PLAIN_SETTINGS = {"config_name", "data_files", "data_dir", "default", "description", "version", "features"}


@dataclass(frozen=True)
class HubAddress:
    typed: str
    repository: str
    revision: str | None
    path: str
    """A file, folder or glob in the repository. Empty for the data set itself."""
    config: str | None
    split: str | None

    @classmethod
    def of(cls, source: object) -> "HubAddress | None":
        """None for anything else, such as a bucket or a model's files, which fsspec reads."""
        parts = _ADDRESS.fullmatch(source) if isinstance(source, str) else None
        if not parts or (not parts["prefix"] and parts["path"] and not parts["path"].startswith("?")):
            return None
        choices = dict(parse_qsl(parts["query"] or ""))
        is_unknown = choices.keys() - {"config", "split", "revision"} or parts["path"].startswith("?")
        if not parts["repository"] or is_unknown or (parts["path"] and choices.keys() - {"revision"}):
            raise InputError(
                f"{source}: this is no data set's address. Write it as {ADDRESS_FORM}, "
                "or name its files, as in hf://datasets/OWNER/NAME/data/*.parquet."
            )
        revision = choices.get("revision") or unquote(parts["revision"] or "") or None
        config, split = choices.get("config"), choices.get("split")
        return cls(parts[0], parts["repository"], revision, parts["path"], config, split)

    def title(self, split: str) -> str:
        return " ".join(filter(None, (self.repository, self.config, split)))


@dataclass(frozen=True)
class HubRepository:
    """A data set's files, all at one commit."""

    address: HubAddress
    server: Server
    _folders: dict[tuple[str, bool], list[dict[str, Any]]] = field(default_factory=dict)

    @classmethod
    def open(cls, address: HubAddress, offline: bool) -> "HubRepository":
        try:
            require_answer(hub_address(), offline)
        except Unavailable as error:
            raise Unavailable(f"{address.typed}: {error}") from None
        return cls(address, Server(hub_address().rstrip("/"), offline, is_hub=True))

    @cached_property
    def commit(self) -> str:
        revision = f"/revision/{quote(self.address.revision, safe='')}" if self.address.revision else ""
        return str(self._ask(f"{self._api}{revision}")[0]["sha"])

    @property
    def _api(self) -> str:
        return f"{self.server.address}/api/datasets/{self.address.repository}"

    def _ask(self, url: str) -> tuple[Any, str | None]:
        """The answer, and the address of its next page."""

        def attempt() -> tuple[Any, str | None]:
            with self.server.reply(url, self.address.typed) as reply:
                return json.loads(reply.read()), reply.links.get("next", {}).get("url")

        try:
            return with_retries(self.address.typed, attempt)
        except ValueError:
            raise Unavailable(
                f"{self.address.typed}: the answer is not the Hub's", "Check HF_ENDPOINT and any proxy."
            ) from None

    def _entries(self, folder: str, recursive: bool) -> list[dict[str, Any]]:
        if (folder, recursive) not in self._folders:
            inside = f"/{quote(folder, safe='')}" if folder else ""
            url: str | None = f"{self._api}/tree/{self.commit}{inside}?recursive={recursive}&expand=False"
            entries = []
            while url:
                page, url = self._ask(url)
                entries += page
            self._folders[folder, recursive] = entries
        return self._folders[folder, recursive]

    def files(self, pattern: str, root: str = "", with_folders: bool = True) -> list[ListedFile]:
        """The files that match, or lie in a folder that does, named from `root`.

        A card's pattern is `datasets`' own, which takes no folders.
        """
        steps = [step for step in pattern.split("/") if step not in ("", ".")] or ["*"]
        fixed = next((index for index, step in enumerate(steps) if GLOB.search(step)), len(steps) - 1)
        is_deep = fixed < len(steps) - 1 or "**" in pattern
        wanted = re.compile(glob_translate(re.sub(r"(?<=[^/*])\*\*|\*\*(?=[^/*])", "*", "/".join(steps))))
        folder, found = "/".join(steps[:fixed]), []
        for entry in self._entries(folder, is_deep):
            if wanted.match(path := entry["path"]):
                found.append(entry)
                if with_folders and entry["type"] != "file":
                    below = self._entries(folder if is_deep else path, recursive=True)
                    found += [each for each in below if each["path"].startswith(f"{path}/")]
        files = {each["path"]: each for each in found if each["type"] == "file"}
        return [self._listed(files[path], root) for path in sorted(files)]

    def _listed(self, entry: Mapping[str, Any], root: str) -> ListedFile:
        repository, path = self.address.repository, entry["path"]
        name = path.removeprefix(f"{root}/") if root else path
        url = f"{self.server.address}/datasets/{repository}/resolve/{self.commit}/{quote(path)}"
        # The version is the file's own hash, so a commit that leaves it alone keeps its partial results.
        origin = WebOrigin(self.server, url, name, entry["size"])
        return ListedFile(
            UPath(f"hf://datasets/{repository}/{path}"), name, entry["size"], entry["oid"], origin=origin
        )

    def content(self, path: str) -> bytes:
        """Of a small file. Empty where there is none."""
        for entry in self._entries(path.rpartition("/")[0], recursive=False):
            if entry["path"] == path and entry["type"] == "file":
                return self._listed(entry, "").head(entry["size"])
        return b""

    def chosen_config(self) -> Mapping[str, Any]:
        """As the card's `configs` describe it."""
        head = _CARD_HEAD.match(self.content("README.md").decode("utf-8-sig", errors="replace"))
        try:
            card = dict(yaml.safe_load(head[1]) or {} if head else {})
            card |= yaml.safe_load(self.content(".huggingface.yaml")) or {}
            listed = card.get("configs") or [{"config_name": "default"}]
            configs = {str(each["config_name"]): each for each in listed}
        except (yaml.YAMLError, TypeError, KeyError, ValueError):
            raise InputError(
                f"{self.address.typed}: the `configs` of its card cannot be read. "
                "Name its files, as in hf://datasets/OWNER/NAME/data/*.parquet."
            ) from None
        defaults = [name for name, each in configs.items() if each.get("default") or name == "default"]
        name = self.address.config or next(iter(configs if len(configs) == 1 else defaults), None)
        if name not in configs:
            raise self._no_such("config", name, list(configs))
        return dict(configs[name])

    def chosen_split(self, splits: Sequence[str]) -> str:
        """With none given: the only one, or else `train`."""
        split = self.address.split or (splits[0] if len(splits) == 1 else "train")
        if split not in splits:
            raise self._no_such("split", split, splits)
        if len(splits) > 1 and not self.address.split:
            log.info("Reading only the split train. Add split= to choose among %s.", ", ".join(splits))
        return split

    def _no_such(self, kind: str, name: str | None, found: Sequence[str]) -> InputError:
        what = f"no {kind} is named {name}" if name else f"it has several {kind}s"
        return InputError(f"{self.address.typed}: {what}. Add {kind}= with one of {first_few(found, 40)}.")

    def split_files(self, config: Mapping[str, Any]) -> tuple[str, list[ListedFile]] | None:
        """The chosen split and its files. None where the config has settings that need `datasets`."""
        if config.keys() - _PLAIN_SETTINGS:
            return None
        in_folder = partial("{}/{}".format, config.get("data_dir") or "")
        stated = config.get("data_files") or self._patterns_by_convention(in_folder)
        if isinstance(stated, list) and all(isinstance(each, dict) for each in stated):
            stated = {str(each["split"]): each["path"] for each in stated}
        by_split = stated if isinstance(stated, dict) else {"train": stated}
        split = self.chosen_split(list(by_split))
        patterns = [by_split[split]] if isinstance(by_split[split], str) else by_split[split]
        found = (file for each in patterns for file in self.files(in_folder(each), with_folders=False))
        files = {file.name: file for file in found}
        return split, [files[name] for name in sorted(files)]

    def _patterns_by_convention(self, in_folder: Any) -> dict[str, list[str]]:
        """With no word from the card, `datasets` tells the splits from the files' names."""
        from datasets.data_files import FILES_TO_IGNORE, _get_data_files_patterns

        files = (file for file in self.files(in_folder("**")) if file.path.name not in FILES_TO_IGNORE)
        names = [file.name for file in files if "/." not in f"/{file.name}"]

        def matching(pattern: str) -> list[str]:
            return list(filter(re.compile(glob_translate(in_folder(pattern).lstrip("/"))).match, names))

        try:
            return {str(split): each for split, each in _get_data_files_patterns(matching).items()}
        except (FileNotFoundError, ValueError):
            return {"train": ["**"]}
