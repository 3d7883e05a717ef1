"""Active learning: which texts a person should label next."""
