# docs/parameters.md describes these.
imputation: {}
