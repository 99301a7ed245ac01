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
