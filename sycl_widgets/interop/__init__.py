"""Sharing memory and devices with other libraries. Nothing here imports one of them unasked."""
