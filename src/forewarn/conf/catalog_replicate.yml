_scores: &scores
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}
_file: &file
  type: forewarn.datasets.FileDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

replication_results: {<<: *scores, filepath: "${_out}/07_model_output/replication_results.parquet"}
replication_scores: {<<: *scores, filepath: "${_out}/07_model_output/replication_scores.parquet"}
replication_report: {<<: *file, filepath: "${_out}/08_reporting/replication.html"}
thesis_tables: {<<: *file, filepath: "${_out}/08_reporting/thesis_tables.xlsx"}
thesis_latex: {<<: *file, filepath: "${_out}/08_reporting/thesis_latex.zip"}
thesis_word: {<<: *file, filepath: "${_out}/08_reporting/thesis_tables.docx"}
stata_panel: {<<: *file, filepath: "${_out}/08_reporting/panel.dta"}
stata_scores: {<<: *file, filepath: "${_out}/08_reporting/scores.dta"}
