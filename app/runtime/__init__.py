"""The default model in NumPy alone: its weights, scores, evidence and `.npz` file."""
