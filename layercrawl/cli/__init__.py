"""The command line, a thin shell over Project."""
