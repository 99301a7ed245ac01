"""Any user's files as canonical tables."""

from forewarn.sources.config import OwnTable, SourceConfig
from forewarn.sources.events.rule_labels import RuleAgreement, rule_agreement
from forewarn.sources.reader import read_market

__all__ = ["OwnTable", "RuleAgreement", "SourceConfig", "read_market", "rule_agreement"]
