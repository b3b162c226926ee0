"""The maths of the registry, without Django. docs/methods.md says what each number may be taken to mean."""

from calculations.assessment import METHOD_VERSION, Assessment
from calculations.claim import Claim
from calculations.errors import InvalidInput
from calculations.finding import Finding
from calculations.pvalues import parse_p

__all__ = ["METHOD_VERSION", "Assessment", "Claim", "Finding", "InvalidInput", "parse_p"]
