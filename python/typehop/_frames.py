"""What other libraries' frames would lose on their way into Arrow, before the program sees them."""

import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._reports import Blocked, LossWarning, Report, failure

if TYPE_CHECKING:
    import pyarrow

# polars gives an object's address. DuckDB gives the others wrapped around, packed, or without their zones.
_ALTERED_TYPES = {
    "polars": re.compile(r"\bObject\b"),
    "duckdb": re.compile(r"\b(UHUGEINT|BIT|BIGNUM|VARINT|TIME WITH TIME ZONE)\b"),
}


def with_index(data: Any) -> Any:
    """pandas gives an index of consecutive numbers to Arrow as metadata only."""
    name = data.index.name if hasattr(data, "reset_index") else None
    return data if name is None or name in data.columns else data.reset_index()


def refuse_altered_columns(data: Any) -> None:
    for name, cause in _altered_columns(data):
        message = f"column {name} would not reach Arrow unchanged: {cause}"
        raise Blocked(Report(failure("blocked", message, "convert it first, to text or to values of one type")))


def _altered_columns(data: Any) -> Iterator[tuple[str, str]]:
    library = type(data).__module__.partition(".")[0].lstrip("_")
    if library == "pandas" and hasattr(data, "columns"):
        altered = (name for name, column in data.items() if column.dtype == object and _alters_moments(column))
        yield from ((name, "its dates or times differ in kind, zone or precision from Arrow's") for name in altered)
    elif library in _ALTERED_TYPES and hasattr(data, "dtypes") and hasattr(data, "columns"):
        for name, own in zip(data.columns, data.dtypes, strict=True):
            # What is quoted is a label or a field's name.
            if _ALTERED_TYPES[library].search(re.sub(r"'[^']*'|\"[^\"]*\"", "", str(own))):
                yield name, f"its type is {own}"


def _alters_moments(column: Any) -> bool:
    """Arrow takes the type of a column of objects from the first, and bends the others to that."""
    import pyarrow

    values = column.dropna()
    if not pyarrow.types.is_temporal(pyarrow.array(values.head(1), from_pandas=True).type):
        return False
    return bool(pyarrow.array(values, from_pandas=True).to_pylist() != values.tolist())


def warn_of_metadata(schema: "pyarrow.Schema") -> None:
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None and index["name"] not in schema.names:
            warnings.warn(f"the index {index['name']} is no column, and is not written", LossWarning, stacklevel=3)
    for field in schema:
        stored_name = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
        name = getattr(field.type, "extension_name", stored_name)
        if name and (name == "arrow.opaque" or not name.startswith("arrow.")):
            message = f"column {field.name} is a {name}, and is written as what it stores"
            warnings.warn(message, LossWarning, stacklevel=3)
