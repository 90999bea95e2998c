"""Whole jobs, from a corpus to a stored result. The command line, the library and the pages all call these."""
