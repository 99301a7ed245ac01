"""Kedro's project settings. A project made by ``forewarn init`` imports them."""

from forewarn.project.command_hooks import register_command_hooks
from forewarn.project.context import TypedContext
from forewarn.project.hooks import RunHooks
from forewarn.project.layers import ConfigLoader

HOOKS = (RunHooks(),)
# A run never calls out.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = TypedContext
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local"}

register_command_hooks()
