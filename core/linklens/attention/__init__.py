"""Everything that runs a language model. Import it only when a model is needed."""
