"""The trusted base. Searches propose certificates, and only `kernel.replay` turns one into a verdict."""
