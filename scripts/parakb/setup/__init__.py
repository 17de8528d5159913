"""Making a workspace, and checking the machine that it is on."""
