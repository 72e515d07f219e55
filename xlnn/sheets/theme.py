"""The look that all of xlnn's sheets share."""

from xlnn.sheets.sheet import Style

NAVY, BLUE, ORANGE, GREEN, RED, GREY = "#1F3864", "#2F75B5", "#ED7D31", "#548235", "#C00000", "#7F7F7F"
WHITE, PALE_BLUE, PALE_YELLOW, PALE_GREEN = "#FFFFFF", "#DDEBF7", "#FFF9E5", "#E2EFDA"

PLAIN = Style()
LEFT = Style(align="left")
TITLE = Style(bold=True, size=16, color=NAVY)
SECTION = Style(bold=True, size=12, color=NAVY)
HEADER = Style(bold=True, color=WHITE, fill=NAVY)
SUBHEADER = Style(bold=True, color=NAVY, fill=PALE_BLUE)
NOTE = Style(italic=True, color=GREY)
WARNING = Style(bold=True, color=RED)
ENTRY = Style(fill=PALE_YELLOW, border="all")  # cells for the user to fill in
ANSWER = Style(bold=True, fill=PALE_GREEN, border="all")
WEIGHT = Style(number="0.0000")
PERCENT = Style(number="0.0%")
