labels:
  observed_through: null
