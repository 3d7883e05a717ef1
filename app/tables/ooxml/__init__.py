"""The parts of an `.xlsx` file, for its reader and its writer."""
