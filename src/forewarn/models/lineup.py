"""Which entries of the ``models`` parameter each pipeline runs."""

SYSTEMS = ("cascade", "subspace", "factor_bp", "hybrid")
# Every report sets its model beside these.
RIVALS = ("altman_z2", "made_a_loss", "lightgbm")
# The default pipeline sets the systems beside these too.
MAIN_BASELINES = RIVALS
BASELINES = RIVALS
