"""Learning on the engine's encodings, with PyTorch Geometric."""
