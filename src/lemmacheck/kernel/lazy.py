"""An attribute that is computed on first use. Python 3.11's `cached_property` takes a lock, which is slow."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value
