# docs/replicate.md lists the others.
replicate:
  # quick takes minutes. full has the papers' model sizes and repeat counts, and can take weeks.
  preset: quick
