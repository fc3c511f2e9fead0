"""On the simulated rig: verdicts on the `line`, `latency`, `speed`, `kills` and a `soak`."""
