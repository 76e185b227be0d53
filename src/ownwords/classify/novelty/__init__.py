"""Noticing texts that are unlike those that a classifier learned from."""
