from beforehand.settings.environment import setting

# "off" keeps the site from contacting the registry: users then upload its records.
CTGOV_URL = setting("CTGOV_URL", "https://clinicaltrials.gov/api/v2")
