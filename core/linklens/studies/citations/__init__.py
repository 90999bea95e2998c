"""Which sentences a citation means: the experiment, users' own papers, and training the shipped weights."""
