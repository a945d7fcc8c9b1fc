"""Links accounts into actors. Nothing here knows Neo4j: profiles and signs go in, and actors come out."""
