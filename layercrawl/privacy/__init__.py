"""Erasing accounts, and keeping them out of what is shared."""
