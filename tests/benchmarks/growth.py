"""What ten times the rows cost, up to ten million."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .measure import Row, agree, duration, made_up, ratio
from .processes import frame_of, planefit, quickest


def rows():
    """The long file is the short one ten times over, so the two must give the same estimates."""
    frame = frame_of(*made_up(10**6, 10))
    with TemporaryDirectory() as folder:
        short, long = Path(folder, "short.csv"), Path(folder, "long.csv")
        frame.write_csv(short, float_precision=6)
        header, body = short.read_bytes().split(b"\n", 1)
        with long.open("wb") as file:
            file.writelines([header, b"\n", *[body] * 10])
        for options in [], ["--errors", "hc3", "--diagnostics"]:
            few, many = quickest(*(planefit("fit", path, "--json", *options) for path in (short, long)), repeats=2)
            agree(many.figures[0], few.figures[0], 1e-10)
            agree(many.figures[1] * np.sqrt(10), few.figures[1], 1e-4)
            time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
            result = (
                f"{ratio(time)} the time ({duration(many.seconds)}), "
                f"{ratio(memory)} the memory ({many.megabytes:,.0f} MB)"
            )
            work = f"`{' '.join(['planefit fit', *options])}`, a 1e7 × 11 CSV"
            yield Row(work, "the same at 1e6 rows", result, "within 12x", max(time, memory) <= 12)
