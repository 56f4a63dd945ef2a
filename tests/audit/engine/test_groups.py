import numpy as np
import pyarrow as pa

from ccaudit_audit.engine.groups import Groups


def test_a_document_counts_once_in_each_of_its_groups():
    lists = pa.array([["x"], ["a", "b"], [], None, ["b"]]).slice(1)
    masks = {"a": np.array([1, 0, 0, 0], bool), "b": np.array([1, 0, 0, 1], bool)}
    for groups in (Groups.of(lists), Groups.of_masks(masks)):
        labelled = groups.label(pa.table({"size": [10, 20, 30, 40]}), "group")
        assert labelled.to_pydict() == {"size": [10, 10, 40], "group": ["a", "b", "b"]}
        assert groups.holding("b").tolist() == [True, False, False, True]
        assert not groups.holding("x").any()


def test_a_document_without_a_value_is_in_no_named_group():
    assert Groups.of(pa.array(["a", None, "b"])).holding("a").tolist() == [True, False, False]
