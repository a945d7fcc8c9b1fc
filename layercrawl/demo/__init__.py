"""An invented Telegram, for trying layercrawl without a platform."""
