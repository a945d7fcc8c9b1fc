"""Each platform's URL rules."""
