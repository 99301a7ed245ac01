_model: &model
  type: forewarn.datasets.ModelDataset
  versioned: true
_scores: &scores
  type: forewarn.datasets.TableDataset
  versioned: true
  metadata: {kedro-viz: {layer: scores}}

model: {<<: *model, filepath: "${_out}/06_models/model.skops"}
"model_of_{name}": {<<: *model, filepath: "${_out}/06_models/model_of_{name}.skops"}
"scores_of_{name}": {<<: *scores, filepath: "${_out}/07_model_output/scores_of_{name}.parquet"}
fold_scores: {<<: *scores, filepath: "${_out}/07_model_output/fold_scores.parquet"}
lineup: {<<: *scores, filepath: "${_out}/07_model_output/lineup.parquet"}
scores: {<<: *scores, filepath: "${_out}/07_model_output/scores.parquet"}
backtest_scores: {<<: *scores, filepath: "${_out}/07_model_output/backtest_scores.parquet"}
rankings: {<<: *scores, filepath: "${_out}/07_model_output/rankings.parquet"}
shown_rankings: {<<: *scores, filepath: "${_out}/07_model_output/shown_rankings.parquet"}
accuracy_by_date: {<<: *scores, filepath: "${_out}/07_model_output/accuracy_by_date.parquet"}
"inputs_of_{name}":
  <<: *scores
  filepath: "${_out}/05_model_input/inputs_of_{name}.parquet"
  metadata: {kedro-viz: {layer: inputs}}
