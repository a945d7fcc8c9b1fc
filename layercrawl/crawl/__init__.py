"""The hop: select, fetch, replay."""
