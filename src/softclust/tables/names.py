"""Column names, and how messages quote what a user wrote."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

_LONGEST_QUOTE = 40
_LONGEST_LIST = 8


def quoted(value: object) -> str:
    """Quote user text for a message: cut short, with control characters escaped."""
    if not isinstance(value, str):
        return repr(value)[:_LONGEST_QUOTE]
    return repr(value if len(value) <= _LONGEST_QUOTE else value[:_LONGEST_QUOTE] + "...")


def listed(items: Sequence[str]) -> str:
    """Join the first few items for a message, and count the rest."""
    rest = len(items) - _LONGEST_LIST
    return ", ".join(items[:_LONGEST_LIST]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    """Spell "1 line" or "2 lines"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def folded(text: str) -> str:
    """Reduce text to its identity: letter case, spacing and Unicode form do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def unique_names(header: Iterable[str]) -> tuple[list[str], list[str]]:
    """Give every column a name of its own. Returns the names, and notes on the repeated ones."""
    wanted = [name if name.strip() else f"unnamed_{i}" for i, name in enumerate(header, 1)]
    taken = set(wanted)
    uses: Counter[str] = Counter()
    names, renamed = [], []
    for name in wanted:
        uses[name] += 1
        if uses[name] > 1:
            while (numbered := f"{name}_{uses[name]}") in taken:
                uses[name] += 1
            taken.add(name := numbered)
            renamed.append(quoted(name))
        names.append(name)
    return names, [f"renamed repeated column names to {listed(renamed)}"] if renamed else []


def printable(text: str) -> str:
    """Escape control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)
