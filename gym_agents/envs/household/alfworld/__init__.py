"""`ALFWorld-v0`: the user's ALFWorld game files, played as the original engine plays them."""
