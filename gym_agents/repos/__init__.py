"""Repositories as data, their tests in a sandbox, and the grader. `SWE-v0` and `synth bugs` share them."""
