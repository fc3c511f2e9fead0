"""The workstation's side of pairing, pushing and pulling, over OpenSSH or by USB stick."""
