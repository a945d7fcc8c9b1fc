"""TikTok, through its Research API and from Zeeschuimer captures."""
