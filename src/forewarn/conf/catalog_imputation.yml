_panel: &panel
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}
_model: &model
  type: forewarn.datasets.ModelDataset
  versioned: true

# The training stage takes this one and fitted_imputer from the final fit.
imputed_panel: {<<: *panel, filepath: "${_out}/05_model_input/imputed_panel.parquet"}
imputer: {<<: *model, filepath: "${_out}/06_models/imputer.skops"}
fitted_imputer: {<<: *model, filepath: "${_out}/06_models/fitted_imputer.skops"}
