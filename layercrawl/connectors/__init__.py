"""What fetches pages. Connectors know no graph."""
