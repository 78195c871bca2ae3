"""Whole files on disk: atomic writes, and the record of what retrolight wrote."""
