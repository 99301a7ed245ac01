# docs/research.md lists the parameters under ablation and regression.
