# docs/research.md lists the others.
ablation:
  variables: [own]
  models: [cascade]
regression:
  variables: [own]
