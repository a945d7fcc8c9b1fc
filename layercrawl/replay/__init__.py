"""Makes the graph of the archive, and keeps it so."""
