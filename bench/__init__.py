"""The engine beside its peers. Run the modules from the repository's root, as `python -m bench.NAME`."""
