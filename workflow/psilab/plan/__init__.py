"""From a checked study to the jobs that carry it out, each named by its content."""
