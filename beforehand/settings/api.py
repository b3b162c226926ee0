"""Django REST framework and its schema."""

from beforehand.settings.environment import setting

# Each web process keeps the JSON of the trials that it has lately shown.
JSON_CACHE_BYTES = int(setting("JSON_CACHE_MB", "48")) * 2**20

REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "beforehand.api.openapi.OperationSchema",
    "UNAUTHENTICATED_USER": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Beforehand",
    "VERSION": "1",
    "DESCRIPTION": (
        "Seal priors before a trial, attach its results, and read what they did to each belief.\n\n"
        "Public records need no token. Errors are RFC 9457 problem documents that list every fault at once, and an "
        "unknown field or parameter is an error. Every write takes `Idempotency-Key` and `?dry_run=true`."
    ),
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "token": {"type": "http", "scheme": "bearer", "description": "An API token, made on your dashboard."},
            "reviewerLink": {
                "type": "apiKey",
                "in": "header",
                "name": "Reviewer-Link",
                "description": "The part of a reviewer link after /review/. The trial's id may then be given as -.",
            },
        }
    },
}
