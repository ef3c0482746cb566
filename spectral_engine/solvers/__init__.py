"""Eigensolvers, written once against the block-space interface."""
