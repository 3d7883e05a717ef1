"""The documented functions, which join the parts below into one call."""
