"""Learning on the engine's encodings. Nothing is implemented here yet."""
