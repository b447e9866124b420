"""Checks that stop a load which would spoil what the store holds."""
