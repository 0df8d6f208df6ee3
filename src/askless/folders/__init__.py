"""Folders of photographs, as people keep them and cameras fill them."""
