"""Routes that take tables and ClinicalTrials.gov records."""
