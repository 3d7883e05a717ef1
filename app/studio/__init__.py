"""`bushu studio`: a local app in which to read a table's summary and teach it categories."""
