"""Whether a model uses its heads: ablation and patching."""
