# docs/indicators.md describes your own `indicators`, and docs/text.md the settings of `text`.
indicators: []
text: {}
