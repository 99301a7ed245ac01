# The lag panels follow `horizons` in parameters.yml.
