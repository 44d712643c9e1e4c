"""Reading a study file, checking it, and expanding it into points."""
