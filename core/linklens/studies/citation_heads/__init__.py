"""A language model's heads as citation rankers."""
