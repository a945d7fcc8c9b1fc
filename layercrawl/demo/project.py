"""Creates the demo project and crawls its first hops."""

from collections.abc import Callable
from pathlib import Path

from layercrawl.config.loader import FILE_NAME, load_config
from layercrawl.config.template import write_project
from layercrawl.crawl.reports import HopReport
from layercrawl.errors import ConfigError
from layercrawl.export.graphml import Exported
from layercrawl.project import Project
from layercrawl.reporting import Reporter

HOPS = 3


def run_demo(folder: Path, reporter: Reporter, on_hop: Callable[[HopReport], None]) -> Exported:
    """Run again, it finishes what is left of these hops."""
    if not (folder / FILE_NAME).exists():
        write_project(folder, Path(__file__).with_name(FILE_NAME).read_text(encoding="utf-8"))
    elif {layer.connector.type for layer in load_config(folder)[0].layers.values()} - {"telegram_demo", "youtube_demo"}:
        raise ConfigError(f"{folder} holds a project that is not the demo. Choose another folder.")
    project = Project(folder, reporter=reporter)
    status = project.status()
    for _ in range(HOPS - status["hops"] + bool(status["open_hop"])):
        project.hop(on_hop=on_hop)
    return project.export(folder / "demo.graphml")
