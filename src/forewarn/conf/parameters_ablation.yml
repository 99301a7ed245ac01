# The parameters of --pipeline=ablation.
