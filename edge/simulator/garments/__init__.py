"""Simulated garments: cut from a pattern, laid on a table, and photographed."""
