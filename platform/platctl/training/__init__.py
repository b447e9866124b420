"""Recipes, Lightning, calibration and export. The only importer of torch."""
