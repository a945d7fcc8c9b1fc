"""Converts a spiderexpress config, of version 0.1 or 0.2. All that cannot be carried over is said."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from layercrawl import tables
from layercrawl.config.columns import property_name
from layercrawl.config.source import Place, Source
from layercrawl.config.template import fresh_random_seed, write_checked_project
from layercrawl.naming import LAYER_NAME
from layercrawl.parsing.rules import KEPT_BY_LAYERCRAWL

_READ = {"project_name", "seeds", "seed_file", "max_iteration", "layers", "connector", "strategy", "empty_seeds"}
_ABOUT_ITS_DATABASE = re.compile(r"db_.*|.*_table(_name)?|batch_size|eager")
_ENDS = {"out": ["source"], "in": ["target"], "both": ["source", "target"]}

_BLOCKS = {"source": "source_node_probability", "edge": "edge_probability", "target": "target_node_probability"}


def convert_project(file: Path, folder: Path, warn: Callable[[str], None]) -> Path:
    conversion = _Conversion(Source(tables.existing_file(file)), folder)
    text = yaml.safe_dump(conversion.config(), sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    remarks = [f"Converted from {file.name}.", *conversion.remarks]
    written = write_checked_project(folder, "".join(f"# {' '.join(line.split())}\n" for line in remarks) + text)
    for remark in conversion.remarks:
        warn(remark)
    return written


class _Conversion:
    def __init__(self, source: Source, folder: Path) -> None:
        self._source, self._folder = source, folder
        self.remarks: list[str] = []

    def config(self) -> dict[str, Any]:
        old = self._mapping(self._source.data, ())
        if "layers" not in old and "connector" not in old:
            raise self._source.error((), "this has no `layers` and no `connector`, so it is no spiderexpress config.")
        self._report_unread(old, {key for key in old if key in _READ or _ABOUT_ITS_DATABASE.fullmatch(key)}, ())
        if old.get("empty_seeds") == "retry":
            self._remark(("empty_seeds",), "not needed: accounts that were passed over stay candidates.")
        if "layers" in old:
            listed = self._mapping(old["layers"], ("layers",))
            layers = {
                self._layer_name(name): self._layer(name, each, ("layers", name)) for name, each in listed.items()
            }
        else:
            name = "telegram" if self._plug_in(old["connector"], ("connector",))[0] == "telegram" else "network"
            router = {"link": {"source": "source", "target": [{"field": "target", "dispatch_with": name}]}}
            layers = {
                name: self._layer(
                    name, {"connector": old["connector"], "routers": [router], "sampler": old.get("strategy")}, ()
                )
            }
        return {
            "name": old.get("project_name") or "spider",
            "random_seed": fresh_random_seed(),
            "seeds": self._seeds(old, next(iter(layers), "network")),
            "layers": layers,
            "stop": {
                "hops": self._number(old.get("max_iteration") or "10000", ("max_iteration",)) + 1
            },  # it counts from 0
        }

    def _seeds(self, old: dict[str, Any], only_layer: str) -> dict[str, Any]:
        seeds = old.get("seeds")
        if not seeds and old.get("seed_file"):
            with tables.open_text(self._found(old["seed_file"], ("seed_file",))) as file:
                text = file.read()
            try:
                is_json = text.lstrip().startswith(("{", "["))
                seeds = (
                    json.loads(text, parse_int=str) if is_json else [*filter(None, map(str.strip, text.splitlines()))]
                )
            except ValueError as error:
                raise self._source.error(("seed_file",), f"{old['seed_file']} is not JSON: {error}") from None
        by_layer = seeds if isinstance(seeds, dict) else {only_layer: seeds or []}
        return {self._layer_name(name): listed for name, listed in by_layer.items()}

    def _layer(self, name: str, written: Any, place: Place) -> dict[str, Any]:
        old = self._mapping(written, place)
        self._report_unread(old, {"connector", "routers", "sampler", "eager"}, place)
        kind, settings = self._plug_in(old.get("connector"), (*place, "connector"))
        if kind == "telegram":
            self._remark(
                (*place, "connector"), "layercrawl's own Telegram connector and its rules take this one's place."
            )
            return {"connector": "telegram", "sampler": self._sampler(old.get("sampler"), "out", place)}
        if kind != "csv":
            raise self._source.error(
                (*place, "connector"),
                f'the plug-in "{kind}" does not run here. Take this layer out to convert the rest, '
                "and write it as a `request` or `command` connector.",
            )
        at, mode = (*place, "connector", kind), settings.get("mode") or "in"
        if mode not in _ENDS or not settings.get("edge_list_location"):
            raise self._source.error(at, "this needs an `edge_list_location`, and a `mode` of in, out or both.")
        connector = {"edges": self._file(settings["edge_list_location"], _ENDS[mode], at)}
        parser: dict[str, Any] = {"edges": self._routers(old.get("routers"), (*place, "routers"))}
        if nodes := settings.get("node_list_location"):
            connector = {"nodes": self._file(nodes, ["name"], at)} | connector
            parser["node"] = self._node_rules(self._found(nodes, at))
        return {"connector": connector, "parser": parser, "sampler": self._sampler(old.get("sampler"), mode, place)}

    def _routers(self, written: Any, place: Place) -> list[dict[str, Any]]:
        if not isinstance(written, list):
            raise self._source.error(place, "expected a list of routers here.")
        rules = []
        for at, named in enumerate(written):
            for kind, router in self._mapping(named, (*place, at)).items():
                here = (*place, at, kind)
                copied = {
                    key: value for key, value in self._mapping(router, here).items() if key not in ("source", "target")
                }
                if not isinstance(router.get("source"), str) or not isinstance(router.get("target"), list):
                    raise self._source.error(here, "a router needs a `source` and a list as `target`.")
                for target in router["target"]:
                    rules.append(self._edge_rule(kind, router["source"], self._mapping(target, here), copied, here))
        return rules

    def _edge_rule(
        self, kind: str, source: str, target: dict[str, Any], copied: dict[str, Any], place: Place
    ) -> dict[str, Any]:
        if not (target.get("field") and target.get("dispatch_with")):
            raise self._source.error(place, "each target needs a `field` and `dispatch_with`.")
        end = {"field": _path(target["field"]), "layer": self._layer_name(target["dispatch_with"])}
        end |= {"regex": target["pattern"]} if target.get("pattern") else {}
        constants = {key: value for key, value in target.items() if key not in ("field", "pattern", "dispatch_with")}
        properties = {
            _property(key): "`" + json.dumps(value).replace("`", "\\`") + "`" for key, value in constants.items()
        }
        properties |= {_property(key): _path(column) for key, column in copied.items() if isinstance(column, str)}
        rule = {"each": "edges", "source": _path(source), "target": end, "type": kind}
        return rule | ({"properties": properties} if properties else {})

    def _node_rules(self, path: Path) -> dict[str, str]:
        layout = tables.header_of(path, lambda columns: "name" in columns) if path.is_file() else None
        return {
            _property(name): f"nodes.{_path(name)}"
            for name in (layout.columns if layout else ())
            if name not in ("name", "")
        }

    def _sampler(self, written: Any, direction: str, place: Place) -> dict[str, Any]:
        at = (*place, "sampler" if place else "strategy")
        kind, settings = self._plug_in(written or "snowball", at)
        if kind == "snowball":
            return {"type": "snowball", "direction": direction}
        size = self._number(
            settings.get("n") or settings.get("layer_max_size") or ("10" if kind == "random" else "150"), at
        )
        if kind not in ("random", "spikyball"):
            self._remark(at, f'there is no "{kind}" here, so {size} edges are drawn at random. THE SAMPLE WILL DIFFER.')
        blocks = settings.get("sampler") if kind == "spikyball" else None
        weights = {end: powers for end, name in _BLOCKS.items() if (powers := self._powers(blocks, name, at))}
        self._remark(at, "edges are drawn even where all targets would fit, and parallel edges count as one.")
        sampler = {"type": "spikyball", "variant": "uniform", "edges": size, "direction": direction}
        return sampler | ({"weights": weights} if weights else {})

    def _powers(self, blocks: Any, name: str, place: Place) -> dict[str, Any]:
        """Its weights are constant factors, which cancel out. Only the columns and the coefficient matter."""
        block = blocks.get(name) if isinstance(blocks, dict) else None
        if not isinstance(block, dict) or not isinstance(block.get("weights"), dict):
            return {}
        return {str(column): block.get("coefficient") or 1 for column in block["weights"]}

    def _file(self, written: str, key: list[str], place: Place) -> dict[str, Any]:
        path = self._found(written, place)
        if not path.is_file():
            self._remark(place, f"there is no file {written}; put it into the new project under that path.")
        elif not Path(written).is_absolute():
            written = Path(os.path.relpath(path, self._folder)).as_posix()
        return {"type": "file", "path": written, "key": key if len(key) > 1 else key[0]}

    def _found(self, written: Any, place: Place) -> Path:
        """Its paths start at the working directory, which was most likely its config's folder or one above."""
        if not isinstance(written, str):
            raise self._source.error(place, "expected a file's path here.")
        home = self._source.path.resolve().parent
        options = [folder / written.replace("\\", "/") for folder in (home, Path.cwd(), self._folder, *home.parents)]
        return next((path for path in options if path.is_file()), options[0])

    def _plug_in(self, written: Any, place: Place) -> tuple[str, dict[str, Any]]:
        named = {written: None} if isinstance(written, str) else self._mapping(written, place)
        if not named:
            raise self._source.error(place, "name a plug-in here.")
        kind = next(iter(named))
        self._report_unread(named, {kind}, place)
        return kind, self._mapping(named[kind] or {}, (*place, kind))

    def _layer_name(self, name: str) -> str:
        return name if re.fullmatch(LAYER_NAME, name) else property_name(name)

    def _mapping(self, value: Any, place: Place) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self._source.error(place, "expected settings here, as `key: value`.")
        return value

    def _number(self, value: Any, place: Place) -> int:
        if not str(value).isdecimal():
            raise self._source.error(place, f'"{value}" is not a whole number.')
        return int(value)

    def _report_unread(self, old: dict[str, Any], read: set[str], place: Place) -> None:
        for key in old:
            if key not in read:
                self._remark((*place, key), "spiderexpress ignores this, and it is left out.")

    def _remark(self, place: Place, text: str) -> None:
        self.remarks.append(self._source.describe(place, text))


def _path(column: str) -> str:
    name = tables.column_name(str(column))
    return name if re.fullmatch(r"\w+", name) else json.dumps(name)


def _property(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]", "_", property_name(name))
    return plain if re.match("[A-Za-z]", plain) and plain not in KEPT_BY_LAYERCRAWL else f"column_{plain}"
