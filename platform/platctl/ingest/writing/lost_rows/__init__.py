"""Rows that a mapping's source no longer has: were they purged, deleted or moved?"""
