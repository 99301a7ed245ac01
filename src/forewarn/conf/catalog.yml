# Each stage has its datasets in a file beside this one; docs/outputs.md describes them.
# All are versioned by run and saved atomically, under this folder.
_out: ${runtime_params:output_dir,${globals:output_dir}}

# Finished fits, kept by their content so that no run repeats one. Safe to delete at any time.
fit_store:
  type: forewarn.datasets.FitStoreDataset
  path: ${_out}/06_models/fits
