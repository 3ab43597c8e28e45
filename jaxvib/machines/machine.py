"""A machine as shafts and the components on them. Every rate is an order of the first shaft."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from jaxvib.machines.bearings import FaultOrders
from jaxvib.machines.catalogue import catalogue_orders

BEARING_FAULTS = ("inner", "outer", "ball", "cage")
SHAFT_FAULTS = ("imbalance", "misalignment", "looseness")
FAULTS = (*BEARING_FAULTS, "gear", *SHAFT_FAULTS)


class FaultRate(NamedTuple):
    """A `fault` shows at multiples of `order`, with sidebands `spacing` orders apart. `name` is the analyst's."""

    fault: str
    name: str
    order: float
    spacing: float = 0.0


@dataclass(frozen=True)
class Shaft:
    """A shaft with a `name`, which turns `order` times for each turn of the machine's first.

    It may carry `blades` or vanes. A belt that drives it goes round `belt_order` times for each turn of the first.

    >>> Shaft("fan", order=0.5, blades=7).blade_order
    3.5
    """

    name: str = "shaft"
    order: float = 1.0
    blades: int | None = None
    belt_order: float | None = None

    @property
    def blade_order(self) -> float | None:
        return self.blades and self.blades * self.order


@dataclass(frozen=True)
class Bearing:
    """A rolling bearing with a `name`, whose inner race turns with `shaft`. Its `orders` are of that shaft.

    >>> fan = Bearing("fan", Shaft(order=0.5), FaultOrders(bpfi=5.0, bpfo=3.0, bsf=2.0, ftf=0.375))
    >>> [(rate.name, rate.order) for rate in fan.rates]
    [('BPFI', 2.5), ('BPFO', 1.5), ('2 x BSF', 2.0), ('FTF', 0.1875)]
    """

    name: str
    shaft: Shaft
    orders: FaultOrders

    @property
    def rates(self) -> tuple[FaultRate, ...]:
        turn = self.shaft.order
        bpfi, bpfo, bsf, ftf = (turn * order for order in self.orders)
        return (
            FaultRate("inner", "BPFI", bpfi, turn),
            FaultRate("outer", "BPFO", bpfo, turn),  # Imbalance and looseness give it sidebands too.
            FaultRate("ball", "2 x BSF", 2 * bsf, ftf),
            FaultRate("cage", "FTF", ftf),
        )


@dataclass(frozen=True)
class Gear:
    """A gear with a `name` and a number of `teeth`, on `shaft`.

    >>> Gear("pinion", Shaft(), teeth=16).rates[0].order
    16.0
    """

    name: str
    shaft: Shaft
    teeth: int

    @property
    def rates(self) -> tuple[FaultRate, ...]:
        return (FaultRate("gear", "gear mesh", self.teeth * self.shaft.order, self.shaft.order),)


@dataclass(frozen=True)
class Machine:
    """Its `shafts`, of which the first turns at a signal's `rpm`, and the `bearings` and `gears` on them.

    Its `machine_class` chooses the limits of ISO 20816-3, as the manifest's column does.

    >>> motor, pump = Shaft("motor"), Shaft("pump", order=0.5)
    >>> machine = Machine((motor, pump), gears=(Gear("pinion", motor, 20), Gear("wheel", pump, 40)))
    >>> [gear.rates[0].order for gear in machine.gears]
    [20.0, 20.0]
    """

    shafts: tuple[Shaft, ...] = (Shaft(),)
    bearings: tuple[Bearing, ...] = ()
    gears: tuple[Gear, ...] = ()
    machine_class: str | None = None

    @property
    def highest_bearing_order(self) -> float:
        return max((rate.order for bearing in self.bearings for rate in bearing.rates), default=0.0)

    @property
    def highest_mesh_order(self) -> float:
        return max((rate.order for gear in self.gears for rate in gear.rates), default=0.0)

    @property
    def belt_orders(self) -> list[float]:
        """Those at which its belts may knock: once or twice a round."""
        return [shaft.belt_order * passes for shaft in self.shafts if shaft.belt_order for passes in (1, 2)]

    def fitted_with(self, bearing: FaultOrders | str | None = None, teeth: int | None = None) -> "Machine":
        """The machine with one `bearing`, by name or orders, or one gear of so many `teeth`, on its first shaft.

        Each takes the place of all others of its kind.

        >>> round(Machine().fitted_with(bearing="6205").highest_bearing_order, 3)
        5.415
        """
        shaft, bearings, gears = self.shafts[0], self.bearings, self.gears
        if bearing is not None:
            orders = bearing if isinstance(bearing, FaultOrders) else catalogue_orders(bearing)
            bearings = (Bearing("bearing", shaft, orders),)
        if teeth is not None:
            gears = (Gear("gear", shaft, teeth),)
        return replace(self, bearings=bearings, gears=gears)
