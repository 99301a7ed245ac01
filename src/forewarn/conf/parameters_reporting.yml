# docs/report.md describes these.
report:
  language: en
  grades: [0.002, 0.01, 0.03, 0.1, 0.3]
