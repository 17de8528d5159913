"""Scenarios for the contract: set up, recorded with an assistant, and replayed and graded without one."""
