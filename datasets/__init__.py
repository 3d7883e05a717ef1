"""From a user's file to id tensors."""
