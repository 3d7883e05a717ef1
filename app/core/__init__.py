"""What every part uses: errors, messages, progress, translations and atomic files."""
