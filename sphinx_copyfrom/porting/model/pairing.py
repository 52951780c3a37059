"""Which parameters of two live signatures correspond."""

from __future__ import annotations

from dataclasses import dataclass

from ...signatures.live import Live
from ...signatures.model import Parameter, Signature
from .mapping import Row


@dataclass(frozen=True)
class Pair:
    """Parameters that correspond. A side is empty if it has none."""

    source: tuple[Parameter, ...]
    target: tuple[Parameter, ...]
    #: The author's row and its number, or None if the signatures gave the pair.
    row: Row | None = None
    number: int | None = None
    #: None where the defaults cannot be compared.
    same_defaults: bool | None = True
    #: Whether the target takes the source's name too. None if the page may count it either way.
    is_alias: bool | None = False

    @property
    def one_to_one(self) -> tuple[Parameter, Parameter] | None:
        is_single = len(self.source) == len(self.target) == 1
        return (self.source[0], self.target[0]) if is_single else None

    @property
    def defaults_differ(self) -> bool:
        return self.same_defaults is False

    @property
    def class_against_instance(self) -> bool:
        """Whether one parameter takes a class and the other an instance."""
        if not self.one_to_one:
            return False
        a, b = self.one_to_one
        instance = b if a.takes_class else a
        # Under such a name, a side with no annotation may well take a class too.
        is_named_so = a.name == b.name or {"type", "cls", "class"} & {*instance.name.split("_")}
        is_annotated = instance.annotation.strip("'\"") not in ("", "Any", "object")
        return a.takes_class != b.takes_class and (is_annotated or not is_named_so)


@dataclass(frozen=True)
class Pairing:
    #: The overloads that fit the rows best, or None for a side with no known signature.
    source: Signature | None
    target: Signature | None
    pairs: tuple[Pair, ...]
    #: The parameter of a function that stands for the other side's ``self``, on each side.
    receivers: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Matched:
    """Both sides of a mapping. One that is absent or unavailable has no signatures."""

    source: Live
    target: Live
    pairing: Pairing
    #: Where there are several targets, each of them. ``target`` then has the parameters of all.
    targets: tuple[Live, ...] = ()

    @property
    def is_known(self) -> bool:
        return bool(self.source.signatures and self.target.signatures)

    @property
    def shown(self) -> tuple[str | None, ...]:
        """Each signature without its name: empty for a plain value, and None if unknown."""
        several = [(target, next(iter(target.signatures), None)) for target in self.targets]
        targets = several or [(self.target, self.pairing.target)]
        return tuple(_shown(*side) for side in [(self.source, self.pairing.source), *targets])


def _shown(live: Live, signature: Signature | None) -> str | None:
    if signature is None:
        return None
    return str(signature) if live.description.signatures else ""
