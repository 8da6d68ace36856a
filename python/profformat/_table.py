"""Tables that Polars, DuckDB, pandas and pyarrow take as they are."""

from . import _native


class Table:
    """Rows in memory, for `polars.DataFrame(table)`, `pyarrow.table(table)` or a query in DuckDB.

    It can be used any number of times, and what is made from it stays valid after it is gone.
    """

    columns: list[str]
    """The names of the columns."""
    units: dict[str, str]
    """The unit of each column that has one, such as "nanoseconds"."""

    def __init__(self, table: object) -> None:
        self._table = table
        self._rows, columns = _native.describe_table(table)
        self.columns = [name for name, _ in columns]
        self.units = {name: unit for name, unit in columns if unit}

    def __len__(self) -> int:
        return self._rows

    def __repr__(self) -> str:
        return f"<profformat.{type(self).__name__}: {self._rows} rows of {', '.join(self.columns)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface. As that allows, a requested schema is left to the caller to cast to."""
        return _native.stream(self._table)


class Ranking(Table):
    """Functions with their weights, the heaviest first."""

    kind: str
    """The kind that was ranked, such as "cpu"."""
    change: float
    """From `hot_set` and `gate` of a comparison: its change, as `max_change` measures it."""
    exceeded: bool
    """Whether `change` is above the option `max_change`."""

    def __init__(self, table: object, kind: str, change: float, exceeded: bool) -> None:
        super().__init__(table)
        self.kind, self.change, self.exceeded = kind, change, exceeded
