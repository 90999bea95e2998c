"""Which sentences of a paper a citation means: rankers, and their evaluation by extended target span."""
