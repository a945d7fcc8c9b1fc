"""Facebook Pages, through the Graph API and from researchers' exports."""
