"""Transformers models in process. Importing anything in here loads torch."""
