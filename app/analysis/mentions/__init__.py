"""From clauses and a codebook to the topics of each text."""
