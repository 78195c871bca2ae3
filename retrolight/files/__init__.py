"""Whole files on disk: the one writer (`outputs`) and its record of what it wrote (`record`)."""
