"""psilab: from a YAML study to a verified PDF report."""
