"""The topics, as a table that a person can edit."""
