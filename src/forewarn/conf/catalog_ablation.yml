_scores: &scores
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}
_file: &file
  type: forewarn.datasets.FileDataset
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

ablation: {<<: *scores, filepath: "${_out}/08_reporting/ablation.parquet"}
ablation_by_year: {<<: *scores, filepath: "${_out}/08_reporting/ablation_by_year.parquet"}
ablation_tests: {<<: *scores, filepath: "${_out}/08_reporting/ablation_tests.parquet"}
ablation_scores: {<<: *scores, filepath: "${_out}/07_model_output/ablation_scores.parquet"}
ablation_report: {<<: *file, filepath: "${_out}/08_reporting/ablation.html"}
ablation_tables: {<<: *file, filepath: "${_out}/08_reporting/ablation.xlsx"}
ablation_latex: {<<: *file, filepath: "${_out}/08_reporting/ablation_latex.zip"}
ablation_word: {<<: *file, filepath: "${_out}/08_reporting/ablation.docx"}

regression: {<<: *scores, filepath: "${_out}/08_reporting/regression.parquet"}
regression_fits: {<<: *scores, filepath: "${_out}/08_reporting/regression_fits.parquet"}
regression_report: {<<: *file, filepath: "${_out}/08_reporting/regression.html"}
regression_tables: {<<: *file, filepath: "${_out}/08_reporting/regression.xlsx"}
regression_latex: {<<: *file, filepath: "${_out}/08_reporting/regression_latex.zip"}
regression_word: {<<: *file, filepath: "${_out}/08_reporting/regression.docx"}
