"""Rewrite the list of Neo4j's jars and their checksums. For maintainers; needs Maven.

python scripts/pin_neo4j.py 5.26.30 5.24.0
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

LIST = Path(__file__).parent.parent / "layercrawl" / "server" / "jars.txt"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>layercrawl</groupId><artifactId>server</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{server}</version></dependency>
<dependency><groupId>org.neo4j.app</groupId><artifactId>neo4j-server</artifactId><version>{server}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{browser}</version>
<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>
</dependencies></project>"""


def pin(server: str, browser: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(POM.format(server=server, browser=browser), encoding="utf-8")
        options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies", *options], cwd=scratch, check=True)
        root, lines = Path(scratch, "jars"), []
        for jar in root.rglob("*.jar"):
            *group, artifact, version, _ = jar.relative_to(root).parts
            classifier = jar.stem.removeprefix(f"{artifact}-{version}").lstrip("-")
            content = jar.read_bytes()
            coordinates = f"{'.'.join(group)}:{artifact}:{version}:{classifier}"
            lines.append(f"{coordinates} {len(content)} {hashlib.sha256(content).hexdigest()}\n")
    LIST.write_text("".join(sorted(lines)), encoding="utf-8")


if __name__ == "__main__":
    pin(*sys.argv[1:])
