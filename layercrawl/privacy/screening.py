"""Knows a forgotten account by its profile when it is fetched under another name."""

from collections import Counter

from layercrawl.connectors.base import Page
from layercrawl.crawl.blueprint import Blueprint
from layercrawl.crawl.reading import decoded
from layercrawl.parsing.parser import Parser


def is_of_the_forgotten(layer: str, blueprint: Blueprint, page: Page) -> bool:
    parser = Parser(layer, blueprint.rule_sets(layer, page.connector), blueprint.naming, Counter())
    claims = (parser.profile(record)[1] for record in decoded(page))
    return any(key in blueprint.forgotten for claim in claims if claim for key in (claim.id_key, claim.main))
