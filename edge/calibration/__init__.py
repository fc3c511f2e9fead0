"""From pixels to millimetres on the table."""
