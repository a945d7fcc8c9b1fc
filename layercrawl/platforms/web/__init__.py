"""Websites and their feeds. An account is a domain, and a message an article."""
