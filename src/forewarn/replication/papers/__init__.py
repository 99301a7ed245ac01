"""Each paper's experiments, as data, with the figures that it prints."""

from collections.abc import Sequence

from forewarn.errors import ForewarnError
from forewarn.replication.experiments import Experiment, Setup
from forewarn.replication.papers import cascade, factor_bp, hybrid, subspace

PAPERS = {"cascade": cascade, "subspace": subspace, "factor_bp": factor_bp, "hybrid": hybrid}


def list_experiments(setup: Setup, wanted: Sequence[str] | None = None) -> list[Experiment]:
    """All experiments, or those named, each by itself or by its paper."""
    wanted = list(PAPERS) if wanted is None else wanted
    papers = {name.partition(".")[0] for name in wanted}
    found = [e for name in PAPERS if name in papers for e in PAPERS[name].experiments(setup)]
    known = dict.fromkeys([*PAPERS, *(experiment.name for experiment in found)])
    if unknown := [name for name in wanted if name not in known]:
        raise ForewarnError(
            f"replicate.experiments names {unknown[0]}, which is none of {', '.join(known)}."
        )
    return [e for e in found if e.name in wanted or e.name.partition(".")[0] in wanted]
