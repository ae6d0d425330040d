"""What the scripts that build and emulate firmware share."""
