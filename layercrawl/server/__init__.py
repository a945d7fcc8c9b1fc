"""Installs, starts and stops a project's own Neo4j."""
