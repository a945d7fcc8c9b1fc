"""The project file: its models and its loader."""
