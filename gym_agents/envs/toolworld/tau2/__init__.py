"""The retail domain of tau2-bench as a world written in Python. See docs/tau2-retail.md."""
