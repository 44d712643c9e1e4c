"""Sets: read from files, made from a seed, stored and compared."""
