"""What the classes of constants have in common."""


class Constants:
    """A class whose upper-case attributes are alternatives."""

    @classmethod
    def to_string(cls, value: int, default_format: str | None = None) -> str:
        """The name of a value. For a value without one, this is `default_format % value`, or else a ValueError."""
        if names := cls._names_of(value):
            return " | ".join(names)
        if default_format is None:
            raise ValueError(f"{cls.__name__} has no name for {value}")
        return default_format % value

    @classmethod
    def _names_of(cls, value: int) -> list[str]:
        return [name for name, known in vars(cls).items() if name.isupper() and known == value]


class Bits(Constants):
    """A class whose upper-case attributes combine with `|`."""

    @classmethod
    def _names_of(cls, value: int) -> list[str]:
        return sorted(name for name, bits in vars(cls).items() if name.isupper() and bits & value)
