"""The statements that a layer's config comes to, for people to read."""

from collections.abc import Iterator, Sequence

from layercrawl.graph.filters import Criteria, Subject
from layercrawl.graph.writer import edge_statement
from layercrawl.parsing.parser import possible_shapes
from layercrawl.parsing.rules import Rules
from layercrawl.sampling.base import Sampler
from layercrawl.statements import FOLDER, statement


def list_statements(
    samplers: Sequence[Sampler], criteria: Criteria, rule_sets: Sequence[Rules]
) -> Iterator[tuple[str, str]]:
    shapes = possible_shapes(rule_sets)
    labels = sorted({"Account", *(label for shape in shapes for label in (shape.source, shape.target))})
    for label in labels:
        yield f"find {label} nodes", statement("write/find", Label=label)
        yield f"known {label} nodes", statement("write/nodes", Label=label)
        yield f"new {label} nodes", statement("write/new_nodes", Label=label)
    for shape in shapes:
        pattern = f"(:{shape.source})-[:{shape.role}]->(:{shape.target})"
        yield pattern, edge_statement("edges", shape)
        yield f"new {pattern}", edge_statement("new_edges", shape)
    subjects: tuple[Subject, ...] = ("accounts", "topology", "messages", "edges")
    for subject in filter(criteria.has, subjects):
        yield f"filter on {subject}", criteria.statement(subject, "Message" if "Message" in labels else "Account")[0]
    yield "ties", statement("write/ties", Everything="false", Dated="false")
    for sampler in samplers:
        if (FOLDER / "samplers" / f"{sampler.rule}.cypher").is_file():
            yield f"sampler {sampler.type}", statement(f"samplers/{sampler.rule}")
