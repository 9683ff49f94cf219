"""Random gestures on the real window. `PLANEFIT_MONKEY=10000:7` asks for 10,000 of them, with the seed 7."""

import os
import re
import subprocess
import sys


def test_random_gestures_cause_no_hang_warning_or_wrong_fit(tmp_path, pytestconfig):
    count, _colon, seed = os.environ.get("PLANEFIT_MONKEY", "100").partition(":")
    command = [sys.executable, "-X", "utf8", "-m", "tests.gui.monkey", count, seed or "1", tmp_path]
    # A process of its own, since a hung window can only be ended from outside.
    with (log := tmp_path / "gestures.log").open("w") as output:
        status = subprocess.run(command, cwd=pytestconfig.rootpath, stdout=output, stderr=output).returncode
    lines = log.read_text("utf-8").splitlines()
    print(*lines[-80 if status else -1 :], f"All the gestures are in {log}", sep="\n")
    assert status == 0
    assert re.fullmatch(rf"{count} gestures, [1-9]\d* fits checked", lines[-1])
