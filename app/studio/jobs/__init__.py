"""What is worked out from a project: its rows, analysis, model and downloads."""
