import pytest

from jaxvib.data.labels import Classes, faults
from jaxvib.errors import InputError


def test_case_spaces_synonyms_and_order_make_one_label():
    classes = Classes.of(
        ["Inner", "inner ", "INNER", "Inner", "IR", "Normal", "gear + Inner", "inner+gear", "ok", "Normal"]
    )
    assert classes.names == ("Normal", "Inner", "gear + Inner")
    assert classes.index("INNER_RACE+Gear") == 2
    assert faults("défaut") == faults("DE\N{COMBINING ACUTE ACCENT}FAUT")


def test_a_plus_that_joins_nothing_is_part_of_the_name():
    assert faults("grade A+") != faults("grade A")


def test_unseen_compounds_are_made_of_seen_parts():
    classes = Classes.of(["healthy", "inner", "outer+gear"])
    assert set(map(faults, classes.unseen)) == set(
        map(faults, ["outer", "gear", "inner+outer", "inner+gear", "inner+outer+gear"])
    )
    assert classes.membership(["healthy", "gear+inner"]).tolist() == [[0, 0, 0], [1, 0, 1]]


def test_unknown_is_no_class():
    with pytest.raises(InputError, match="no answer"):
        Classes.of(["inner", "Unknown"])
