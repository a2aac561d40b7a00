"""Figures and axes that several screens use."""
