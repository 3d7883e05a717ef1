"""From records to clauses: all that the models say, and nothing that a codebook changes."""
