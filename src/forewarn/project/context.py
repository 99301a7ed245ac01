"""The project's Kedro context, which hands typed parameters to the nodes."""

from typing import Any

from kedro.framework.context import KedroContext

from forewarn.conf import FOLDERS
from forewarn.errors import ForewarnError
from forewarn.parameters import parse_parameters
from forewarn.runs.manifest import load_manifest


class TypedContext(KedroContext):
    def _given(self) -> dict[str, Any]:
        """parameters.yml and --params, with the folders that the catalog also uses."""
        given, runtime = self.config_loader["parameters"], self.config_loader.runtime_params
        if misplaced := [key for key in FOLDERS if key in given and key not in runtime]:
            raise ForewarnError(
                f"{misplaced[0]} cannot be set in parameters.yml, which the catalog does not read. "
                "Set it in globals.yml or with --params."
            )
        chosen = self.config_loader["globals"] | runtime
        folders = {key: (self.project_path / str(chosen[key])).resolve() for key in FOLDERS}
        if folders["output_dir"].is_relative_to(folders["input_dir"]):
            raise ForewarnError(
                f"output_dir {folders['output_dir']} lies in input_dir, where the next run would "
                "take the results for data. Choose a folder outside it."
            )
        if folders["output_dir"].is_file():
            raise ForewarnError(f"output_dir {folders['output_dir']} is a file. Name a folder.")
        if again := given.pop("reproduce", None):
            past = load_manifest(folders["output_dir"], again["run"])
            # Today's pipelines may compare with models that the run's release did not have.
            models = given["models"] | past.parameters["models"]
            given |= past.parameters | {"models": models, "from_run": runtime["from_run"]}
        return given | folders

    @property
    def params(self) -> dict[str, Any]:
        return dict(parse_parameters(self._given()))
