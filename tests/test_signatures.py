"""A call that worked with a release still works, and means the same.

``python -m tests.test_signatures`` adds to the record whatever has become public since.
"""

import inspect
import json
from pathlib import Path

import pytest

import sklearn_lssvm

RECORD = Path(__file__).with_name("signatures.json")


def public_callables(module=sklearn_lssvm, prefix=""):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from public_callables(value, f"{name}.")
            continue
        yield prefix + name, value
        for member in dir(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            is_ours = str(getattr(method, "__module__", "")).startswith("sklearn_lssvm")
            if callable(method) and is_ours and not member.startswith("_"):
                yield f"{prefix}{name}.{member}", method


def arguments(function):
    """Return a text such as ``"X, y=None, *, groups"``."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(inspect.Signature(bare))[1:-1]


def breaks(released, current):
    """Return the arguments that keep a call written for `released` from working as it did."""

    def parts(text):
        positional, _, named = f", {text}".partition(", *, ")
        return [one for one in positional.split(", ") if one], set(named.split(", ")) - {""}

    def keeps(old, new):  # A required argument may gain a default.
        return new == old or new.startswith(f"{old}=")

    (old, old_named), (new, new_named) = parts(released), parts(current)
    moved = [a for i, a in enumerate(old) if i >= len(new) or not keeps(a, new[i])]
    gone = [a for a in old_named if not any(keeps(a, b) for b in [*new, *new_named])]
    required = [b for b in [*new, *new_named] if "=" not in b and b[0] != "*"]
    return moved + gone + [b for b in required if b not in [*old, *old_named]]


def current_signatures():
    return {name: arguments(function) for name, function in public_callables()}


def test_no_released_argument_is_removed_moved_or_changed():
    current, released = current_signatures(), json.loads(RECORD.read_text("utf-8"))
    assert released.keys() - current.keys() == set()
    broken = {name: breaks(released[name], current[name]) for name in released}
    assert {name: found for name, found in broken.items() if found} == {}


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ("X, y=None, z=1, *, k=5, more=0", []),
        ("X=0, y=None, k=5", []),
        ("X, z=1, y=None, *, k=5", ["y=None"]),
        ("X, *, y=None, k=5", ["y=None"]),
        ("X, y=None, *, k=10", ["k=5"]),
        ("X, y=None", ["k=5"]),
        ("X, y=None, *, k=5, more", ["more"]),
    ],
)
def test_each_kind_of_break_is_noticed(current, expected):
    assert breaks("X, y=None, *, k=5", current) == expected


if __name__ == "__main__":
    test_no_released_argument_is_removed_moved_or_changed()
    RECORD.write_text(json.dumps(current_signatures(), indent=0, sort_keys=True) + "\n", "utf-8")
