# Every file is versioned by run and saved atomically; docs/outputs.md describes them.
_out: ${runtime_params:output_dir,${globals:output_dir}}

_canonical: &canonical
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: canonical}}
_features: &features
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: features}}
_panel: &panel
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}
_scores: &scores
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}
_model: &model
  type: forewarn.datasets.ModelDataset
  versioned: true
  # Import paths of your own classes that a saved model may hold.
  trusted: []

raw_files:
  type: forewarn.datasets.InputFolder
  path: ${runtime_params:input_dir,${globals:input_dir}}
  demo_if_empty: {path: data/01_raw}
  metadata: {kedro-viz: {layer: raw}}

firms: {<<: *canonical, filepath: "${_out}/02_intermediate/firms.parquet"}
statements: {<<: *canonical, filepath: "${_out}/02_intermediate/statements.parquet"}
ratios: {<<: *canonical, filepath: "${_out}/02_intermediate/ratios.parquet"}
events: {<<: *canonical, filepath: "${_out}/02_intermediate/events.parquet"}
documents: {<<: *canonical, filepath: "${_out}/02_intermediate/documents.parquet"}
files: {<<: *canonical, filepath: "${_out}/02_intermediate/files.parquet"}
rows_read: {<<: *canonical, filepath: "${_out}/02_intermediate/rows_read.parquet"}
download_log: {<<: *canonical, filepath: "${_out}/02_intermediate/download_log.parquet"}
provenance: {<<: *canonical, filepath: "${_out}/02_intermediate/provenance.json", type: forewarn.datasets.ProvenanceDataset}

firm_years: {<<: *features, filepath: "${_out}/04_feature/firm_years.parquet"}
indicators: {<<: *features, filepath: "${_out}/04_feature/indicators.parquet"}
triggers: {<<: *features, filepath: "${_out}/04_feature/triggers.parquet"}

outcomes: {<<: *panel, filepath: "${_out}/05_model_input/outcomes.parquet"}
folds: {<<: *panel, filepath: "${_out}/05_model_input/folds.parquet"}
sample_selection: {<<: *panel, filepath: "${_out}/05_model_input/sample_selection.parquet"}
"panel_t{horizon}": {<<: *panel, filepath: "${_out}/05_model_input/panel_t{horizon}.parquet"}
imputed_panel: {<<: *panel, filepath: "${_out}/05_model_input/imputed_panel.parquet"}

imputer: {<<: *model, filepath: "${_out}/06_models/imputer.skops"}
fitted_imputer: {<<: *model, filepath: "${_out}/06_models/fitted_imputer.skops"}
model: {<<: *model, filepath: "${_out}/06_models/model.skops"}
"model_of_{name}": {<<: *model, filepath: "${_out}/06_models/model_of_{name}.skops"}

"scores_of_{name}": {<<: *scores, filepath: "${_out}/07_model_output/scores_of_{name}.parquet"}
fold_scores: {<<: *scores, filepath: "${_out}/07_model_output/fold_scores.parquet"}
lineup: {<<: *scores, filepath: "${_out}/07_model_output/lineup.parquet"}
scores: {<<: *scores, filepath: "${_out}/07_model_output/scores.parquet"}
backtest_scores: {<<: *scores, filepath: "${_out}/07_model_output/backtest_scores.parquet"}
rankings: {<<: *scores, filepath: "${_out}/07_model_output/rankings.parquet"}
shown_rankings: {<<: *scores, filepath: "${_out}/07_model_output/shown_rankings.parquet"}

"exhibits_of_{name}": {<<: *scores, filepath: "${_out}/07_model_output/exhibits_of_{name}.json", type: forewarn.datasets.ExhibitsDataset}
