"""Figures and the HTML report."""

import logging

# Before matplotlib is imported: it logs about its font cache and its settings folder.
for _library in ("matplotlib", "fontTools"):
    logging.getLogger(_library).setLevel(logging.ERROR)
