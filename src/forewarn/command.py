"""The ``forewarn`` command. Pipelines themselves are run with ``kedro run``."""

import logging
import os
from pathlib import Path
from typing import Any

import click
from kedro.utils import find_kedro_project

from forewarn import __version__
from forewarn.conf import default_parameters
from forewarn.errors import ForewarnError
from forewarn.project.console import plain_message, quieten
from forewarn.project.layers import ConfigLoader
from forewarn.project.new import write_project
from forewarn.runs import history
from forewarn.runs.manifest import installed_packages, load_manifest
from forewarn.runs.prune import delete, describe, prunable
lazy from forewarn.checkup import check_folder
lazy from forewarn.parameters import parse_parameters
lazy from forewarn.project.reproduce import run_again


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if message := plain_message(error):
                raise click.ClickException(message) from error
            raise


def _project() -> Path:
    if project := find_kedro_project(Path.cwd()):
        return Path(project)
    raise ForewarnError("This is not a project folder. Change to one, or run `forewarn init DIR`.")


def _configured(kind: str) -> dict[str, Any]:
    source, env = _project() / "conf", os.environ.get("KEDRO_ENV")
    return ConfigLoader(source, env, base_env="base", default_run_env="local")[kind]


def _configured_output_dir() -> Path:
    return _project() / _configured("globals")["output_dir"]


_output_dir = click.option(
    "--output-dir",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=_configured_output_dir,
    help="Where the runs are. By default, the project's output_dir.",
)


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Set up a project, check its data and look after its runs. Run pipelines with `kedro run`."""
    os.environ.setdefault("DO_NOT_TRACK", "1")
    quieten()


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a project into FOLDER. Nothing is overwritten."""
    write_project(folder)
    click.echo(f"In {folder}, put your files in data/01_raw and run: kedro run --pipeline=cascade")


@main.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
def check(folder: str | None) -> None:
    """Say what FOLDER holds, what is flagged in it and what it lacks, without training.

    In a project, its parameters apply, and FOLDER is by default its input_dir.
    """
    changes = _configured("parameters") if find_kedro_project(Path.cwd()) else {}
    parameters = parse_parameters(default_parameters(**changes))
    chosen = folder or _project() / _configured("globals")["input_dir"]
    # The findings say all that the reader would warn of.
    logging.getLogger("forewarn").setLevel(logging.ERROR)
    click.echo(check_folder(chosen, parameters.sources, parameters.rules))


@main.group()
def runs() -> None:
    """List, compare, reproduce and prune past runs."""


@runs.command("list")
@_output_dir
def list_runs(output_dir: Path) -> None:
    """Show every run, newest first."""
    table = history.list_runs(output_dir)
    click.echo(table.to_string(index=False, na_rep="-") if len(table) else "No runs yet.")


@runs.command()
@click.argument("run_ids", nargs=2)
@_output_dir
def compare(run_ids: tuple[str, str], output_dir: Path) -> None:
    """Show the parameters, inputs, packages and headline figures in which two runs differ."""
    first, second = (load_manifest(output_dir, run_id) for run_id in run_ids)
    table = history.compare_runs(output_dir, first, second)
    short = table.map(lambda value: value if len(value) <= 40 else f"{value[:37]}...")
    click.echo(short.to_string() if len(table) else "The runs do not differ.")


@runs.command()
@click.argument("run_id")
@click.option("--anyway", is_flag=True, help="Go on although an input file has changed.")
@_output_dir
def reproduce(run_id: str, anyway: bool, output_dir: Path) -> None:
    """Run RUN_ID again with its own parameters, and check that the results are the same."""
    past = load_manifest(output_dir, run_id)
    if past.status != "finished":
        raise ForewarnError(f"Run {run_id} did not finish, so it has no results to reproduce.")
    if not history.stored_tables(past):
        raise ForewarnError(f"The tables of run {run_id} were pruned, so nothing can be compared.")
    for name, version in installed_packages().items():
        if past.packages.get(name, version) != version:
            click.echo(f"{name} was {past.packages[name]} and is now {version}.")
    same = history.same_tables(output_dir, past, run_again(_project(), output_dir, past, anyway))
    click.echo(history.verdict(past, same))


@runs.command()
@click.option("--keep", type=click.IntRange(1), default=5, help="Finished runs to keep (5).")
@click.option("--yes", is_flag=True, help="Delete without asking.")
@_output_dir
def prune(keep: int, yes: bool, output_dir: Path) -> None:
    """Delete old runs, but not the newest model or whatever a remaining run needs."""
    paths = prunable(output_dir, keep)
    if not paths:
        click.echo("Nothing to delete.")
        return
    click.echo(describe(paths).to_string(index=False, float_format="%.1f"))
    if yes or click.confirm("Delete these?"):
        delete(paths)
        click.echo("Deleted.")
