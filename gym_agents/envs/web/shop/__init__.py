"""`WebShop-v0`: a shop, its catalogues, and the two ways to play it."""
