"""Makes worlds from business patterns and vocabularies, with no model."""
