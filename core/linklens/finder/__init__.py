"""The trained mention finder: a small span scorer on the states of a frozen encoder."""
