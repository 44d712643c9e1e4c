"""Writes a document out: the PDF, and each table and figure as files."""
