"""Garments and cloth whose true dimensions and grades are known."""
