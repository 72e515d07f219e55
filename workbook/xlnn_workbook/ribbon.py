"""The ribbon tab: ribbon.xml, with a menu item for each preset."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

from xlnn.settings import PRESETS


def ribbon_xml() -> str:
    presets = []
    for name, settings in PRESETS.items():
        tip = "; ".join(f"{key.replace('_', '-')}: {value}" for key, value in settings.items())
        presets.append(
            f'<button id="xlnn_new_{name}" tag="new_{name}" label="{name.capitalize()}" onAction="XlnnPress" '
            f"supertip={quoteattr(tip or 'xlnn chooses the network and how to train it.')}/>"
        )
    return Path(__file__).with_suffix(".xml").read_text("utf-8").replace("<!-- presets -->", "".join(presets))
