_scores: &scores
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}
_reporting: &reporting
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
_figure: &figure
  type: forewarn.datasets.FigureDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
_file: &file
  type: forewarn.datasets.FileDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"exhibits_of_{name}": {<<: *scores, filepath: "${_out}/07_model_output/exhibits_of_{name}.json", type: forewarn.datasets.ExhibitsDataset}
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
report: {<<: *file, filepath: "${_out}/08_reporting/report.html"}
"section_of_{name}": {<<: *file, filepath: "${_out}/08_reporting/section_of_{name}.json"}
