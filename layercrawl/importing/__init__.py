"""Reads other programs' exports."""
