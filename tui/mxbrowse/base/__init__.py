"""What every other part needs: errors, limits, cleaning and folding text, atomic writes and the folders."""
