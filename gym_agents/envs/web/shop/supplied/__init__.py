"""Catalogues and goals in the files of WebShop."""
