"""Fetches Neo4j's pinned jars into a cache that all projects share."""

import hashlib
import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from layercrawl.errors import ServerError
from layercrawl.reporting import Reporter

RELEASE = "5.26.30"
ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.group, self.artifact, self.version, self.classifier])) + ".jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def pinned_jars() -> list[Jar]:
    jars = []
    for line in Path(__file__).with_name("jars.txt").read_text(encoding="utf-8").splitlines():
        coordinates, size, sha256 = line.split()
        group, artifact, version, classifier = coordinates.split(":")
        jars.append(Jar(group, artifact, version, classifier, int(size), sha256))
    return jars


def cache_folder() -> Path:
    return Path(os.environ.get("LAYERCRAWL_CACHE") or user_cache_path("layercrawl", appauthor=False)).absolute()


def install(reporter: Reporter) -> Path:
    """Return the folder of jars, having fetched any that is absent or damaged."""
    folder = cache_folder() / f"neo4j-{RELEASE}"
    wanted = [jar for jar in pinned_jars() if not jar.is_at(folder / jar.name)]
    if not wanted:
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    size = sum(jar.size for jar in wanted)
    label = f"Downloading Neo4j {RELEASE} ({size / 1e6:.0f} MB, first use only)"
    with reporter.progress(label, size) as advance, FileLock(folder / "download.lock"):
        scratch = folder / "partial"
        shutil.rmtree(scratch, ignore_errors=True)
        pool = ThreadPoolExecutor(4)
        try:
            downloads = {pool.submit(_download, jar, folder, scratch / jar.sha256[:12]): jar for jar in wanted}
            for download in as_completed(downloads):
                download.result()
                advance(downloads[download].size)
        finally:
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _download(jar: Jar, folder: Path, scratch: Path) -> None:
    from jgo.maven import MavenContext

    if jar.is_at(folder / jar.name):  # another command fetched it while this one waited
        return
    logging.getLogger("jgo").setLevel(logging.CRITICAL)
    mirror = os.environ.get("LAYERCRAWL_MAVEN_MIRROR", "").rstrip("/")
    maven = MavenContext(repo_cache=scratch, remote_repos={"mirror": mirror} if mirror else None, timeout=30)
    for _ in range(ATTEMPTS):
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            fetched = maven.project(jar.group, jar.artifact).at_version(jar.version).artifact(jar.classifier).resolve()
        except OSError as error:
            cause = f"the download failed ({type(error).__name__})"
        except RuntimeError:
            cause = "the Maven repository did not serve it"
        else:
            if jar.is_at(fetched):
                fetched.replace(folder / jar.name)
                return
            cause = "its checksum is wrong"
    raise ServerError(
        f"Could not fetch {jar.name}, a part of Neo4j: {cause}.\n"
        "The first use needs the internet. Connect and run the command again; finished files are kept. Or:\n"
        f"  - copy the folder {folder.name} from a machine that has run layercrawl into {folder.parent}\n"
        "  - set LAYERCRAWL_MAVEN_MIRROR to the address of your institution's Maven mirror\n"
        "  - name a Neo4j of your own in layercrawl.yaml, as `neo4j: {uri: ..., password: ...}`"
    )
