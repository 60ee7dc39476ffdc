from types import SimpleNamespace

import pytest

from mail import START
from mxbrowse.ui.picker import Picker
from mxbrowse.user.config import Config

OFFERS = [SimpleNamespace(title=title, detail="[/x] \x1b[2Jmirror", opened=START) for title in ("dev", "commits")]


@pytest.mark.parametrize(("keys", "choice"), [(["enter"], 0), (["j", "j", "enter"], 1), (["j", "q"], None)])
async def test_picking(keys, choice):
    app = Picker(OFFERS, Config())
    async with app.run_test() as pilot:
        assert " ".join(app.view.render_line(1).text.split()) == "commits [/x] mirror 4 Mar 2024"
        await pilot.press(*keys)
    assert (app.return_value, app.return_code) == (choice, 0)
