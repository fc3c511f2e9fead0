"""Learning to label and measure garments."""
