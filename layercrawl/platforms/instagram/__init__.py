"""Instagram, through the Graph API and from Zeeschuimer captures."""
