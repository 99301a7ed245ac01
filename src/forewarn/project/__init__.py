"""What makes a folder a forewarn project under Kedro: its configuration, context and hooks."""
