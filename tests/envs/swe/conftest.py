from tests.support.sandboxes import bubblewrap, sandbox_kind  # noqa: F401
