"""Kedro's project settings. A project made by ``forewarn init`` imports them."""

from forewarn.config_loader import ConfigLoader
from forewarn.console import quieten
from forewarn.context import TypedContext
from forewarn.hooks import RunHooks

HOOKS = (RunHooks(),)
# The run itself never calls out, and kedro-viz's run statistics would write outside the catalog.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
CONTEXT_CLASS = TypedContext
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft", "globals": "soft"},
}

quieten()
