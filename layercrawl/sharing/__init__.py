"""What lets others cite and repeat a collection."""
