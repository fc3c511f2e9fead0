"""The bundle of weights, and the starter weights that ship in the package."""
