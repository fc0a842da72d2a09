"""Tasks on a site of the user's own, from a YAML file."""
