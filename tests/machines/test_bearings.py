import pytest

from jaxvib.errors import InputError
from jaxvib.machines.bearings import from_geometry, from_orders
from jaxvib.machines.catalogue import CATALOGUE, catalogue_orders

PUBLISHED_6205 = (5.4152, 3.5848, 2.3568, 0.39828)


@pytest.mark.parametrize(
    ("name", "orders"),
    [
        ("6205", PUBLISHED_6205),
        ("skf 6205-2RS JEM", PUBLISHED_6205),
        ("6205ZZ", PUBLISHED_6205),
        ("6203", (4.9469, 3.0530, 1.9937, 0.3817)),
        ("er10k", (4.95, 3.05, 1.99, 0.382)),
    ],
)
def test_the_catalogue_gives_the_published_orders(name, orders):
    assert catalogue_orders(name) == pytest.approx(orders, rel=2e-3)


@pytest.mark.parametrize("name", ["62050", "16205", "62", "NU205", ""])
def test_a_near_name_is_another_bearing(name):
    with pytest.raises(InputError, match="not in the catalogue"):
        catalogue_orders(name)


@pytest.mark.parametrize("name", CATALOGUE)
def test_true_orders_pass_and_a_doubled_spin_does_not(name):
    orders = catalogue_orders(name)
    assert from_geometry(*CATALOGUE[name]) == from_orders(*orders) == orders
    with pytest.raises(InputError, match="twice the spin"):
        from_orders(*orders._replace(bsf=2 * orders.bsf))


@pytest.mark.parametrize(
    ("orders", "message"),
    [
        ((3.58, 5.42), "swapped"),
        ((162.2, 107.4), "not in Hz"),
        ((54.2, 35.8), "not in Hz"),
        ((5.42, 3.58, 2.36, 11.9), "ftf"),
    ],
)
def test_impossible_orders(orders, message):
    with pytest.raises(InputError, match=message):
        from_orders(*orders)


def test_diameters_in_different_units():
    with pytest.raises(InputError, match="one unit"):
        from_geometry(9, 7.94, 1.537)


@pytest.mark.parametrize("orders", [(9.46, 6.72), (12, 8.25), (12, 8.25, 3.75, 0.83), (13.04, 10.24, 4.73, 1.12)])
def test_published_orders_that_fit_no_whole_number_of_balls_are_taken_as_given(orders):
    assert from_orders(*orders)[: len(orders)] == orders
