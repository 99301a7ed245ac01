_panel: &panel
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: panels}}

"panel_t{horizon}": {<<: *panel, filepath: "${_out}/05_model_input/panel_t{horizon}.parquet"}
