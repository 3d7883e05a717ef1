"""Model files: the manifest, `.keras`, `.npz` and the migrations from older formats."""
