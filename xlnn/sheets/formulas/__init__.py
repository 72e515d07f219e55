"""A model as spreadsheet formulas: the calculator, the drawing sheet, the trace and the named function."""
