"""The corpus leaving this machine: through git, or as a read-only bundle. Confidential material never does."""
