# docs/download.md describes these.
download: {}
