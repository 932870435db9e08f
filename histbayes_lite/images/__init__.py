"""File to image: reading, data sets, and ways to change a picture."""
