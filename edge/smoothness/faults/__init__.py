"""Reasons why pictures cannot be trusted. Each check returns one, or None."""
