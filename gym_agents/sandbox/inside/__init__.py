"""The supervisor: the first process of a sandbox, which runs commands and moves files for the host.

These modules are sent in as source and run by the sandbox's own `python3`, which may be as old as 3.7.
They import only each other and the parts of the standard library that load quickly.
"""
