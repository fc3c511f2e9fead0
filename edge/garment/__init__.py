"""From a frame to an outline, parts, landmarks and measures."""
