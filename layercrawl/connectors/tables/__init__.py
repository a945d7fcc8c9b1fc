"""Connectors made of a few lines of YAML: each named table is one question to ask about an account."""
