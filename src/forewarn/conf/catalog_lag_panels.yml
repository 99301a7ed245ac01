_panel: &panel
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}

"panel_t{horizon}": {<<: *panel, filepath: "${_out}/05_model_input/panel_t{horizon}.parquet"}
panel: {<<: *panel, filepath: "${_out}/05_model_input/panel.parquet"}
"panel_before_{step}": {<<: *panel, filepath: "${_out}/05_model_input/panel_before_{step}.parquet"}
folds: {<<: *panel, filepath: "${_out}/05_model_input/folds.parquet"}
