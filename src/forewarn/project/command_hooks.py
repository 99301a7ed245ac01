"""Hooks into the ``kedro`` command. Notebooks and other programs are left as they are."""

import re
import sys
import warnings

from kedro.framework.cli.hooks import cli_hook_impl, get_cli_hook_manager

from forewarn.project.console import plain_message, quieten

_VIZ_OPTION = re.compile(r"-(?!-help)")


class CommandHooks:
    @cli_hook_impl
    def before_command_run(self, command_args: list[str]) -> None:
        quieten()
        # Under newer versions of click, kedro-viz finds its default command only without options.
        if command_args[:1] == ["viz"] and _VIZ_OPTION.match("".join(command_args[1:2])):
            command_args.insert(1, "run")

    @cli_hook_impl
    def after_command_run(self) -> None:
        # Kedro calls this while it handles the command's exception.
        if message := plain_message(sys.exception()):
            sys.exit(f"Error: {message}")


def register_command_hooks() -> None:
    # kedro-viz says this of Python 3.15, where the tests show that it works, before any hook runs.
    warnings.filterwarnings("ignore", message="Please be advised that Kedro Viz is not yet")
    manager = get_cli_hook_manager()
    if not manager.has_plugin("forewarn"):
        manager.register(CommandHooks(), "forewarn")
