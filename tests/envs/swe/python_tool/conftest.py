from tests.support.sandboxes import bubblewrap, engine, sandbox_kind  # noqa: F401
