"""Whether the model uses its heads: the views of /evidence."""
