"""Finds the one finished run that a partial run may build on."""

from collections.abc import Collection
from pathlib import Path

from forewarn.errors import ForewarnError
from forewarn.runs.manifest import RAW_FILES, Manifest, Stored, finished_runs, load_manifest

# A saved model is meant for other files than those it was trained on.
PORTABLE = {"model"}
# These give its text inputs their meaning, so they cannot change.
FIXED_BY_TRAINING = {"params:text.word_lists", "params:text.keep_announcements"}


def _objection(base: Manifest, run: Manifest, needed: Collection[str]) -> str | None:
    """Why ``run`` cannot take the ``needed`` datasets from ``base``, if it cannot."""
    if base.status != "finished":
        return "did not finish"
    if base.simulated and not run.simulated:
        return "was made from the simulated demo market"
    bound = set(needed) if set(needed) - PORTABLE else set()
    if bound and not base.of_this_release():
        return "was made by another version of forewarn, of which only the model can be used"
    if missing := sorted(set(needed) - set(base.datasets)):
        gone = " any more, as it was pruned" if missing[0] in base.pruned else ""
        return f"has no {', '.join(missing[:3])}{gone}"
    upstream = {name for dataset in bound for name in base.datasets[dataset].upstream}
    upstream |= set() if bound else FIXED_BY_TRAINING
    if changed := base.differences(run, sorted(upstream)):
        names = ["input files" if n == RAW_FILES else n.removeprefix("params:") for n in changed]
        return f"was made with other {', '.join(names)}"
    return None


def find_base(
    output_dir: Path, run: Manifest, needed: Collection[str], run_id: str | None
) -> Manifest:
    """The run named, or else the newest finished one that made ``needed`` as ``run`` would have."""
    objections = {}
    for base in [load_manifest(output_dir, run_id)] if run_id else finished_runs(output_dir):
        if (objection := _objection(base, run, needed)) is None:
            return base
        objections[f"run {base.run_id} {objection}"] = set(needed) <= set(base.datasets)
    # A newer run of another pipeline, such as score, would hide why the likely one does not fit.
    reason = max(objections, key=objections.__getitem__, default="it holds no finished run")
    raise ForewarnError(
        f"This pipeline starts from an earlier run in {output_dir}, but {reason}. Give the same "
        "parameters as that run, or run a whole pipeline first, such as --pipeline=cascade."
    )


def still_valid(base: Manifest, run: Manifest, rewritten: Collection[str]) -> dict[str, Stored]:
    """The base run's datasets that depend on nothing that ``run`` changes or rewrites."""
    return {
        name: stored
        for name, stored in base.datasets.items()
        if base.of_this_release()
        and {name, *stored.upstream}.isdisjoint(rewritten)
        and not base.differences(run, stored.upstream)
    }
