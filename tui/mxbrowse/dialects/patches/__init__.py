"""Patches sent by mail."""
