"""Learning from a frozen Hugging Face encoder and unlabelled text."""
