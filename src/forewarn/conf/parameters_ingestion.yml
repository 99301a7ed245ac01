# docs/data.md describes `sources`, and docs/parameters.md the `demo` market.
sources: {}
demo: {}
