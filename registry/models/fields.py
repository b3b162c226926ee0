from typing import Any

import orjson
from django.db import models


class JSONText(models.Field):
    """JSON kept as text. PostgreSQL's jsonb would reorder keys and respell numbers, and sealed values may not drift."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else orjson.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else orjson.dumps(value).decode()


def optional_text() -> Any:
    # Null, not "", because the sealed documents and the API say null.
    return models.TextField(null=True)


def one_of(name: str, table: str, *values: object) -> models.CheckConstraint:
    return models.CheckConstraint(name=f"{table}_{name}_known", condition=models.Q(**{f"{name}__in": values}))
