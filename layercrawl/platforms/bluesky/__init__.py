"""Bluesky, through its public AppView."""
