"""What customers say about each topic, with no labels: clauses, topics and summaries."""
