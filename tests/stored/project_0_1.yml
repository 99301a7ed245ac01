# What `forewarn init` wrote in 0.1.0, with the additions of its docs/extending.md, by path. Its
# catalog and parameter files are in forewarn/conf/release_0_1.
conf/logging.yml: |
  version: 1
  disable_existing_loggers: false
  formatters:
    plain:
      format: "%(asctime)s %(message)s"
      datefmt: "%H:%M:%S"
  handlers:
    console:
      class: logging.StreamHandler
      formatter: plain
      stream: ext://sys.stdout
  loggers:
    forewarn:
      level: INFO
    # Set these to INFO to see every node and dataset.
    kedro:
      level: WARNING
    kedro.runner:
      level: ERROR
    kedro.pipeline.node:
      level: CRITICAL
  root:
    handlers: [console]
conf/base/globals.yml: |
  # The two folders, relative to the project. The catalog reads them too, so they live here.
  input_dir: data/01_raw
  output_dir: data
pyproject.toml: |
  [tool.kedro]
  package_name = "my_project"
  project_name = "forewarn"
  kedro_init_version = "1.7.0"
  source_dir = "src"
.gitignore: |
  /.viz/
  /build/
  /conf/local/*
  /data/
  !.gitkeep
  __pycache__/
src/my_project/settings.py: |
  from forewarn.settings import *  # noqa: F403
src/my_project/pipeline_registry.py: |
  from forewarn import pipeline_registry
  from my_project.pledges import PLEDGES

  MODELS = ["extra_trees"]
  SOURCES = [PLEDGES]


  def register_pipelines():
      return pipeline_registry.register_pipelines(models=MODELS, sources=SOURCES)
src/my_project/__init__.py: ''
conf/local/.gitkeep: ''
data/01_raw/.gitkeep: ''
.telemetry: |
  consent: false
conf/base/parameters_indicators.yml: |
  indicators:
    - id: wages_owed
      english: Wages owed to revenue
      chinese: 应付职工薪酬／营业收入
      group: quality
      unit: percent
      formula: wages_payable / positive(revenue)
data/own/pledges.csv: |
  code,reported_on,pledged
  000001,2016-03-31,0.12
  000001,2016-09-30,0.35
  000003,2017-12-31,0.80
conf/base/catalog_pledges.yml: |
  pledge_records:
    type: pandas.CSVDataset
    filepath: data/own/pledges.csv
    load_args: {dtype: {code: str}, parse_dates: [reported_on]}
    metadata: {kedro-viz: {layer: raw}}

  pledges:
    type: forewarn.datasets.TableDataset
    filepath: ${runtime_params:output_dir,${globals:output_dir}}/04_feature/pledges.parquet
    versioned: true
    metadata: {kedro-viz: {layer: features}}
src/my_project/pledges.py: |
  from kedro.pipeline import Node


  def highest_pledge(records):
      year = records["reported_on"].dt.year.rename("fiscal_year")
      by_year = records.groupby([records["code"].rename("firm_id"), year])
      return by_year.agg(pledged_share=("pledged", "max")).reset_index()


  PLEDGES = Node(highest_pledge, "pledge_records", "pledges", name="highest_pledge")
conf/base/parameters_models.yml: |
  models:
    extra_trees:
      estimator: sklearn.ensemble.ExtraTreesClassifier
      settings: {n_estimators: 100, min_samples_leaf: 20}
