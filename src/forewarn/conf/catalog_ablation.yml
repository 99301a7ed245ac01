# The datasets of --pipeline=ablation.
