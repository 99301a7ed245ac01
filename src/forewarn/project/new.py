"""Writes a project folder for someone who installed the package."""

from pathlib import Path

from forewarn.errors import ForewarnError

_TEMPLATE = Path(__file__).with_name("template")
# The wheel carries the repository's conf folder. In a checkout, that folder itself is read.
_HOMES = (_TEMPLATE, Path(__file__).parents[3])
_RENAMED = {
    "pyproject.toml": "pyproject.toml.txt",
    ".gitignore": "gitignore.txt",
    "src/my_project/settings.py": "settings.py.txt",
    "src/my_project/pipeline_registry.py": "pipeline_registry.py.txt",
}
_EMPTY = ("src/my_project/__init__.py", "conf/local/.gitkeep", "data/01_raw/.gitkeep")


def project_files() -> dict[str, bytes]:
    """The contents of a new project, by path."""
    home = next(home for home in _HOMES if (home / "conf").is_dir())
    settings = [home / "conf/logging.yml", home / "conf/base/parameters.yml"]
    return {
        **{path.relative_to(home).as_posix(): path.read_bytes() for path in settings},
        **{name: (_TEMPLATE / source).read_bytes() for name, source in _RENAMED.items()},
        **dict.fromkeys(_EMPTY, b""),
        ".telemetry": b"consent: false\n",
    }


def write_project(folder: Path) -> None:
    """Write the files that are not there yet. If one is there and differs, write none."""
    files = {folder / name: contents for name, contents in project_files().items()}
    taken = {path for path in files if path.exists() or path.is_symlink()}
    clashes = {path for path in taken if not path.is_file() or path.read_bytes() != files[path]}
    clashes |= {parent for path in files for parent in path.parents if parent.is_file()}
    if clashes:
        raise ForewarnError(
            f"Nothing was written, as it would overwrite {', '.join(map(str, sorted(clashes)))}. "
            "Choose another folder."
        )
    for path in files.keys() - taken:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path])
