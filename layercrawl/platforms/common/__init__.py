"""What the social platforms have in common: one form of record, its rules, and the walk through an account."""
