"""Where mxbrowse keeps things. The XDG variables are honoured wherever the platform has them."""

from pathlib import Path

import platformdirs

_NAME = "mxbrowse"


def cache() -> Path:
    return platformdirs.user_cache_path(_NAME)


def data() -> Path:
    return platformdirs.user_data_path(_NAME)


def state() -> Path:
    return platformdirs.user_state_path(_NAME)


def config() -> Path:
    return platformdirs.user_config_path(_NAME)


def sample() -> Path:
    return Path(__file__).parents[1] / "sample"
