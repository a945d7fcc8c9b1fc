"""X, whose platform name here is `twitter`: its API, twarc2 files and Zeeschuimer captures."""
