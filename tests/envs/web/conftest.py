from tests.support.browser import shared_browser  # noqa: F401
