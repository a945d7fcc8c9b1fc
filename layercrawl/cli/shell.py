"""What all commands share. Each imports what it needs when it runs, so that `--help` is instant."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from layercrawl.errors import LayercrawlError

if TYPE_CHECKING:
    from layercrawl.project import Project

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


class _WithExamples(click.Command):
    """Its docstring ends with examples, each a line that starts with `layercrawl`."""

    def __init__(self, name: str, help: str, **kwargs: Any) -> None:
        lines = [line.strip() for line in help.splitlines()]
        self.examples = [line for line in lines if line.startswith("layercrawl ")]
        super().__init__(name, help="\n".join(line for line in lines if line not in self.examples), **kwargs)
        self.params += _global_options()

    def invoke(self, ctx: click.Context) -> Any:
        if not isinstance(self, click.Group):
            import_the_driver_alone()
        return super().invoke(ctx)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in self.examples))


class _Group(_WithExamples, click.Group):
    command_class = _WithExamples
    group_class = type

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def import_the_driver_alone() -> None:
    """Neo4j's driver imports these if they are installed, which would cost each command a second and 100 MB."""
    hidden = dict.fromkeys(name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules)
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        import neo4j  # noqa: F401
    finally:
        for name in hidden:
            del sys.modules[name]


def _global_options() -> list[click.Parameter]:
    def remember(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.obj[option.name] = value

    where = "The project's folder. Default: the nearest one upward."
    return [
        click.Option(["-C", "project"], type=FOLDER, metavar="DIR", callback=remember, expose_value=False, help=where),
        click.Option(["--debug"], is_flag=True, callback=remember, expose_value=False, help="Show tracebacks."),
    ]


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="layercrawl")
def cli() -> None:
    """Crawl social media from seed accounts into a multilayer graph. New here? Try `layercrawl demo`.

    layercrawl init news --layer telegram --seed tagesschau
    layercrawl -C news hop --layer telegram
    layercrawl -C news report
    """


def chosen_folder() -> Path | None:
    folder: Path | None = click.get_current_context().obj.get("project")
    return folder


def project() -> "Project":
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.config.loader import find_folder
    from layercrawl.project import Project

    return Project(chosen_folder() or find_folder(Path.cwd()), reporter=TerminalReporter())


def say(lines: Iterable[str], *, err: bool = False) -> None:
    from layercrawl.cli.terminal import printable

    click.echo(printable("\n".join(lines)), err=err)


def complete_layer(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from layercrawl.config.loader import find_folder, load_config

    with suppress(LayercrawlError):
        config, _source = load_config(context.obj.get("project") or find_folder(Path.cwd()))
        return [name for name in config.layers if name.startswith(start)]
    return []


def layers_option(meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--layer", multiple=True, metavar="NAME", shell_complete=complete_layer, help=f"{meaning} Repeat it for more."
    )
