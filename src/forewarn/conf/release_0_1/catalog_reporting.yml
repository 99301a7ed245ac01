# docs/report.md describes these entries.
_reporting: &reporting
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
_file: &file
  <<: *reporting
  type: forewarn.datasets.FileDataset
_figure: &figure
  <<: *reporting
  type: forewarn.datasets.FigureDataset

edition: {<<: *reporting, filepath: "${_out}/08_reporting/edition.parquet"}
population: {<<: *reporting, filepath: "${_out}/08_reporting/population.parquet"}
portfolio: {<<: *reporting, filepath: "${_out}/08_reporting/portfolio.parquet"}
forecasts: {<<: *reporting, filepath: "${_out}/08_reporting/forecasts.parquet"}
contributions: {<<: *reporting, filepath: "${_out}/08_reporting/contributions.parquet"}
model_inputs: {<<: *reporting, filepath: "${_out}/08_reporting/model_inputs.parquet"}
drivers: {<<: *reporting, filepath: "${_out}/08_reporting/drivers.parquet"}
importance: {<<: *reporting, filepath: "${_out}/08_reporting/importance.parquet"}
drift: {<<: *reporting, filepath: "${_out}/08_reporting/drift.parquet"}
watchlist: {<<: *reporting, filepath: "${_out}/08_reporting/watchlist.parquet"}
set_apart: {<<: *reporting, filepath: "${_out}/08_reporting/set_apart.parquet"}

metrics: {<<: *reporting, filepath: "${_out}/08_reporting/metrics.parquet"}
curves: {<<: *reporting, filepath: "${_out}/08_reporting/curves.parquet"}
rival_metrics: {<<: *reporting, filepath: "${_out}/08_reporting/rival_metrics.parquet"}
capture_curves: {<<: *reporting, filepath: "${_out}/08_reporting/capture_curves.parquet"}
slice_metrics: {<<: *reporting, filepath: "${_out}/08_reporting/slice_metrics.parquet"}
grade_tests: {<<: *reporting, filepath: "${_out}/08_reporting/grade_tests.parquet"}
grade_migration: {<<: *reporting, filepath: "${_out}/08_reporting/grade_migration.parquet"}
first_warnings: {<<: *reporting, filepath: "${_out}/08_reporting/first_warnings.parquet"}
worst_misses: {<<: *reporting, filepath: "${_out}/08_reporting/worst_misses.parquet"}

quality_findings: {<<: *reporting, filepath: "${_out}/08_reporting/quality_findings.parquet"}
column_profile: {<<: *reporting, filepath: "${_out}/08_reporting/column_profile.parquet"}
coverage: {<<: *reporting, filepath: "${_out}/08_reporting/coverage.parquet"}
rule_agreement: {<<: *reporting, filepath: "${_out}/08_reporting/rule_agreement.parquet"}

roc_plot: {<<: *figure, filepath: "${_out}/08_reporting/roc.png"}
precision_recall_plot: {<<: *figure, filepath: "${_out}/08_reporting/precision_recall.png"}
capture_plot: {<<: *figure, filepath: "${_out}/08_reporting/capture.png"}
calibration_plot: {<<: *figure, filepath: "${_out}/08_reporting/calibration.png"}
by_year_plot: {<<: *figure, filepath: "${_out}/08_reporting/by_year.png"}
importance_plot: {<<: *figure, filepath: "${_out}/08_reporting/importance.png"}

watchlist_csv: {<<: *file, filepath: "${_out}/08_reporting/watchlist.csv"}
set_apart_csv: {<<: *file, filepath: "${_out}/08_reporting/set_apart.csv"}
watchlist_xlsx: {<<: *file, filepath: "${_out}/08_reporting/watchlist.xlsx"}
report: {<<: *file, filepath: "${_out}/08_reporting/report.html"}
