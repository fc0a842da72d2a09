"""`PythonTool-v0`: problems that are solved by running Python, and graded by the answer."""
