"""An invented Telegram and YouTube, for trying layercrawl without a platform."""
