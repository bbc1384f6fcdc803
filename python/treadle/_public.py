"""What the public modules do once they have gathered their names from private ones."""

from typing import Any


def adopt_classes(namespace: dict[str, Any]) -> None:
    """Makes a module the home of its classes, so that pickles and tracebacks name nothing that may move."""
    for name, value in namespace.items():
        if isinstance(value, type) and not name.startswith("_") and value.__module__.startswith("treadle."):
            value.__module__ = namespace["__name__"]
