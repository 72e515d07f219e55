"""Lets formulas in cells call the add-in's VBA functions, as Excel does."""

from pyopenvba._a1 import Area
from pyopenvba.apps.excel import Range
from pyopenvba.apps.excel._worksheet_functions import _given_array, _given_item, answer
from pyopenvba.formula._calc import registry
from pyopenvba.formula._calc.nodes import Missing
from pyopenvba.formula._calc.values import VALUE, Reference
from pyopenvba.interpreter import EMPTY, MISSING, VBAArray, VBARuntimeError


def register(name):
    def call(context, *nodes):
        book = context.book.calculator.book
        excel = book.application.excel
        arguments = [_argument(book, context, node) for node in nodes]
        caller = book.sheet_named(context.sheet).vba_get("Cells", [context.row, context.column])
        outer, excel.caller = excel.caller, caller
        try:
            result = excel.vba.run(name, arguments)
        except VBARuntimeError:
            return VALUE
        finally:
            excel.caller = outer
        if isinstance(result, VBAArray):
            too_long = any(isinstance(item, str) and len(item) > 255 for item in result.items)
            return VALUE if too_long else _given_array(result)
        return 0.0 if result is EMPTY else _given_item(result)

    registry.FUNCTIONS[name] = registry.Function(name, call, (registry.LAZY,), 0, registry.MAX_ARGUMENTS)


def _argument(book, context, node):
    if isinstance(node, Missing):
        return MISSING
    value = context.evaluate(node)
    if not isinstance(value, Reference):
        return answer(value)
    sheet = book.sheet_named(value.areas[0].sheet)
    return Range(sheet, [Area(a.top, a.left, a.bottom, a.right, a.sheet) for a in value.areas])
