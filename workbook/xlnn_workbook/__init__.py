"""The add-in workbook, its installer, and the example workbooks."""
