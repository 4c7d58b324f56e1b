"""Makes plain `pytest` run the tutorials and compare their outputs, from any folder."""

pytest_plugins = ["tests.support.strict_skips"]


def pytest_configure(config):
    config.option.nbval = True
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = config.rootpath / "tests/sanitize.cfg"
