"""The journal of everything selected and fetched."""
