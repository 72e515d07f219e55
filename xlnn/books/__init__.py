"""The two Books: a file on disk, and a live workbook."""
