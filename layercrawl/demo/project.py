"""Creates the demo project."""

from pathlib import Path

from layercrawl.config.loader import FILE_NAME, load_config
from layercrawl.config.template import write_project
from layercrawl.errors import ConfigError

HOPS = 3


def create_demo(folder: Path) -> None:
    if not (folder / FILE_NAME).exists():
        write_project(folder, Path(__file__).with_name(FILE_NAME).read_text(encoding="utf-8"))
    elif {layer.connector.type for layer in load_config(folder)[0].layers.values()} - {"telegram_demo", "youtube_demo"}:
        raise ConfigError(f"{folder} holds a project that is not the demo. Choose another folder.")
