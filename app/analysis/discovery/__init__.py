"""Finding topics in the texts themselves, and more words for a user's own topics."""

# Here, so that the command line can show it without importing the rest.
DEFAULT_COUNT = 30
