"""YouTube: its URLs, the Data API, and the feeds that need no key."""
