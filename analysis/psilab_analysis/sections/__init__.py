"""The parts of the report, each built from the results as blocks of a document."""
