"""The box on its simulated rig: `line` for verdicts, `latency` for speed, `endurance` for wear."""
