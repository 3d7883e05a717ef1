"""From a table to what its texts say: records, clauses, mentions and a summary."""
