"""Samplers' parameters and drivers. Their rules are in cypher/samplers."""
