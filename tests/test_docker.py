"""What can be checked of docker/ without a Docker engine."""

import os
from pathlib import Path

import yaml
from studies import edge_list, edges_csv

from layercrawl.server.install import RELEASE

SERVICES = yaml.safe_load((Path(__file__).parent.parent / "docker/compose.yaml").read_text(encoding="utf-8"))[
    "services"
]


def test_the_image_is_our_release_on_loopback_with_settings_that_it_knows(neo4j):
    assert SERVICES["neo4j"]["image"] == f"neo4j:{RELEASE}-community"
    assert all(port.startswith("127.0.0.1:") for port in SERVICES["neo4j"]["ports"])
    names = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_") for name in SERVICES["neo4j"]["environment"]
    }
    with neo4j.session() as session:
        assert names - set(session.run("SHOW SETTINGS YIELD name").value()) == {"AUTH"}


def test_the_containers_variables_send_a_project_to_that_server(study, local_study, neo4j):
    study(None)
    uri, password = SERVICES["layercrawl"]["environment"]
    env = f"{uri}=${{TEST_NEO4J_URI}}\n{password}=${{TEST_NEO4J_PASSWORD}}\n"
    project = local_study(edge_list(["a"]), edges_csv(["ab"]) | {".env": os.path.expandvars(env)})
    project.hop()
    assert neo4j.rows("read/totals") == [{"accounts": 2, "messages": 0, "edges": 1}]
