"""Proving that stored numbers come from the stored model, and the model from its data.

A package named `audit` would hide the function `platctl.audit`.
"""
