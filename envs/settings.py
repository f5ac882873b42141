"""The base of every config object: frozen, strict about keys, and with errors written for people."""

import hashlib
from collections.abc import Iterator, Mapping, Sized
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from ..bridge.errors import InputError, unknown


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`. An InputError names each bad key or value, with the nearest valid one."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            details = [detail for detail in error.errors() if not _short_of_bad_items(detail)]
            raise InputError("\n".join(_explain(cls, detail) for detail in details)) from None

    def digest(self) -> str:
        """A hash of the values."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


def _short_of_bad_items(detail: ErrorDetails) -> bool:
    """Pydantic counts only the valid items of a tuple, and so calls one with a bad item too short as well."""
    given = detail["input"]
    return (
        detail["type"] == "too_short"
        and isinstance(given, Sized)
        and len(given) >= detail["ctx"]["min_length"]
    )


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    path = detail["loc"]
    where = ".".join(map(str, path))
    if detail["type"] == "extra_forbidden":
        problem = str(unknown("key", str(path[-1]), _keys_at(model, path[:-1])))
    elif detail["type"] == "literal_error":
        problem = str(unknown("value", str(detail["input"]), detail["ctx"]["expected"].split("'")[1::2]))
    elif detail["type"] == "value_error":
        problem = str(detail["ctx"]["error"])
    elif detail["type"] == "missing":
        problem = "this key is required"
    elif detail["type"] in ("too_short", "too_long"):
        problem = detail["msg"].replace("Tuple", "the list").replace(" after validation", "")
    else:
        problem = f"{detail['msg']}, not {detail['input']!r}"
    return f"{where}: {problem}" if where else problem


def _keys_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    models = [model]
    for part in path:
        fields = [
            each.model_fields[part] for each in models if isinstance(part, str) and part in each.model_fields
        ]
        models = [inner for field in fields for inner in _models_in(field.annotation)] or models
    return [field.alias or name for each in models for name, field in each.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
