"""ClinicalTrials.gov: its v2 records, and the client that fetches them."""
