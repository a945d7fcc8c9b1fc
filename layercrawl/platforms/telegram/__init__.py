"""Telegram, through its public web preview."""
