"""Mastodon, from each account's home instance."""
