"""How a language model is shown a paper and a citance."""

LEAD_IN = "\n\nA later paper cites this work as follows:"
EMPTY_CITANCE = "N/A"
WINDOW_TOKENS = 3000
SENTENCE_TOKENS = 120
