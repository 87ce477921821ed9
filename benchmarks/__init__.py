"""Run one with `./run bench NAME`. docs/benchmarks.md has the figures."""
