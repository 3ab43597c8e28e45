"""A machine from its TOML file."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from jaxvib.data.row import BEARING_COLUMNS, bearing_orders, parse_cells
from jaxvib.errors import InputError, choose
from jaxvib.machines.machine import Bearing, Gear, Machine, Shaft
from jaxvib.readers.files import blaming
from jaxvib.readers.names import folded

MAX_BYTES = 2**16
MAX_SHAFTS = MAX_BEARINGS = 32
SLOWEST, FASTEST = 1e-3, 100.0  # A shaft's speed, over the first one's.
_SHAFT_KEYS = ("name", "bearings", "blades", "driven_by", "teeth", "ratio", "belt_order")


def read_machine(path: Path) -> Machine:
    with blaming(str(path)):
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"is over {MAX_BYTES:,} bytes, and so no machine file")
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"cannot be read as a machine's TOML file ({error})") from error
        return _machine(_checked(table, ("shafts", "machine_class")))


def _machine(table: dict[str, Any]) -> Machine:
    listed = table.get("shafts")
    if not isinstance(listed, list) or not 0 < len(listed) <= MAX_SHAFTS:
        raise InputError(f"list from 1 to {MAX_SHAFTS} shafts, each under [[shafts]]")
    shafts: dict[str, Shaft] = {}
    bearings, gears = [], []
    for number, given in enumerate(listed, 1):
        with blaming(f"shaft {number}"):
            keys = _checked(given, _SHAFT_KEYS)
            shaft, pair = _shaft(keys, f"shaft{number}", shafts)
            shafts[folded(shaft.name)] = shaft
            gears += pair
            bearings += _bearings(keys.get("bearings", {}), shaft)
    if len(bearings) > MAX_BEARINGS:
        raise InputError(f"has {len(bearings)} bearings: list at most {MAX_BEARINGS}")
    machine_class = parse_cells({"machine_class": table.get("machine_class")}).get("machine_class")
    return Machine(tuple(shafts.values()), tuple(bearings), tuple(gears), machine_class)


def _shaft(keys: dict[str, Any], default_name: str, earlier: Mapping[str, Shaft]) -> tuple[Shaft, list[Gear]]:
    """Also the pair of gears that drives it, if one does."""
    name = str(keys.get("name", default_name)).strip()
    if folded(name) in earlier:
        raise InputError(f"the name {name!r} comes twice; give each shaft its own")
    blades = _number(keys, "blades", whole=True) if "blades" in keys else None
    if not earlier:
        if surplus := [key for key in ("driven_by", "teeth", "ratio", "belt_order") if key in keys]:
            raise InputError(f"the first shaft turns at rpm, and takes no {surplus[0]}; move it to the driven shaft")
        return Shaft(name, blades=blades), []
    if "driven_by" not in keys or ("teeth" in keys) == ("ratio" in keys):
        raise InputError("needs driven_by, and either teeth = [driving, driven] or the ratio of a belt")
    driver = choose("driven_by, an earlier shaft,", folded(str(keys["driven_by"])), earlier)
    if "ratio" in keys:
        belt = driver.order * _number(keys, "belt_order") if "belt_order" in keys else None
        return _turning(Shaft(name, driver.order * _number(keys, "ratio"), blades, belt)), []
    if not isinstance(keys["teeth"], list) or len(keys["teeth"]) != 2 or "belt_order" in keys:
        raise InputError("write teeth as [driving, driven], such as [16, 48], and with no belt_order")
    driving, driven = (_number({"teeth": count}, "teeth", whole=True) for count in keys["teeth"])
    shaft = _turning(Shaft(name, driver.order * driving / driven, blades))
    return shaft, [Gear(f"{driver.name}.gear{driving}", driver, driving), Gear(f"{name}.gear{driven}", shaft, driven)]


def _turning(shaft: Shaft) -> Shaft:
    if not SLOWEST <= shaft.order <= FASTEST:
        raise InputError(f"turns {shaft.order:g} times as fast as the first: the range is {SLOWEST:g} to {FASTEST:g}")
    return shaft


def _bearings(listed: Any, shaft: Shaft) -> list[Bearing]:
    if not isinstance(listed, dict):
        raise InputError('write bearings by name, as in { drive = "6205", fan = { bpfi = 4.95, bpfo = 3.05 } }')
    bearings = []
    for name, given in listed.items():
        with blaming(f"bearing {name!r}"):
            cells = _checked(given, BEARING_COLUMNS) if isinstance(given, dict) else {"bearing": given}
            if not (orders := bearing_orders(parse_cells(cells))):
                raise InputError("is empty; give a catalogue name, its orders or its geometry")
        bearings.append(Bearing(f"{shaft.name}.{name}", shaft, orders))
    return bearings


def _checked(table: Any, known: Collection[str]) -> dict[str, Any]:
    """By keys in lower case, all of which are `known`."""
    if not isinstance(table, dict):
        raise InputError("is not a table of keys and values")
    keys = {key.lower(): value for key, value in table.items()}
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"{unknown[0]!r} is no key here; choose from {', '.join(sorted(known))}")
    return keys


def _number(keys: Mapping[str, Any], key: str, *, whole: bool = False) -> Any:
    value = keys[key]
    if type(value) not in ((int,) if whole else (int, float)) or not 0 < value <= 2000:
        raise InputError(f"{key} cannot be {value!r}; give a {'whole ' * whole}number above 0, up to 2000")
    return value
