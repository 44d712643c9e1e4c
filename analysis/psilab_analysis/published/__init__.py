"""The papers' own figures, and their tables rebuilt beside ours."""
