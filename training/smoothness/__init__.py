"""Learning a smoothness scale from graded specimens, on the workstation."""
