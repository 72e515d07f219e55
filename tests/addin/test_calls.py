from benchmarks.excel import measure
from xlnn_udfs.functions import FUNCTIONS


def test_calls_to_excel_do_not_grow_with_the_rows(excel, quick_worker):
    small, large = (measure(excel, rows, inputs=2, new="Small", epochs=5) for rows in (100, 400))
    for name, (_, calls) in large.items():
        assert calls <= small[name][1], name
    assert {large[name][1] for name in FUNCTIONS} == {0}
