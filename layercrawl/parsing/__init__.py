"""Parser rules, and the rows that they make of pages. Nothing here does I/O."""
