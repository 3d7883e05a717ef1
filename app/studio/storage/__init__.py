"""What a project keeps on the disk, and every change to it."""
