"""Finding topics in the texts themselves, and more words for a user's own topics."""
