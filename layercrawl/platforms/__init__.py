"""What is particular to each platform: URL rules, and where there is one, its connector."""
