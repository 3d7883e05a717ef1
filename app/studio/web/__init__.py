"""The pages, drawn on the server, and the actions that they send."""
