"""All that runs on the workstation. Needs the `training` extra."""
