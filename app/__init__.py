"""Text classifiers for Chinese and Japanese that read the radicals inside characters."""
