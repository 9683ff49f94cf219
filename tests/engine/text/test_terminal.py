import io
import sys

import pytest

import main
from engine.text.terminal import spelled

FALLING = "広告費,Größe m²,y\n1,3,8\n2,1,6.1\n3,4,3.9\n4,1,2\n5,5,-0.1\n6,2,-2\n"


@pytest.fixture
def redirected(tmp_path, monkeypatch):
    """The bytes of standard output and standard error."""

    def run(encoding, *options):
        (path := tmp_path / "data.csv").write_text(FALLING, "utf-8")
        streams = [io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for _ in range(2)]
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["planefit", "fit", str(path), *options])
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            try:
                main.main()
            except SystemExit as stop:
                assert stop.code == 0
        return [stream.buffer.getvalue() for stream in streams]

    return run


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", [r"\u5e83\u544a\u8cbb", "Größe m²", "R²"]),
        ("cp932", ["広告費", r"Gr\xf6\xdfe m^2", "R^2"]),
        ("ascii", [r"\u5e83\u544a\u8cbb", r"Gr\xf6\xdfe m^2", "R^2"]),
    ],
)
def test_signs_and_names_survive_and_columns_stay_aligned(redirected, encoding, names):
    out, _err = redirected(encoding, "--method", "batch", "--diagnostics")
    text = out.decode(encoding)
    assert "?" not in text and " -2.0" in text
    assert all(name in text for name in names)
    table = next(part for part in out.replace(b"\r", b"").split(b"\n\n") if b"\nintercept" in part).splitlines()[-4:]
    assert len(set(map(len, table))) == 1  # In these encodings a byte is a column.


def test_unicode_output_is_left_alone(redirected):
    text = redirected("utf-8")[0].decode()
    assert all(part in text for part in ("−2.0", "R²", "広告費", "Größe m²"))


def test_errors_and_help_are_spelled_too(redirected):
    assert b'"x-1"' in redirected("ascii", "--target", "x−1")[1]
    assert "“x-1”" in redirected("cp932", "--target", "x−1")[1].decode("cp932")
    out = redirected("ascii", "--help")[0]
    assert b"--momentum beta" in out and b"\\" not in out


def test_a_power_is_spelled_whole():
    assert spelled("θ = 10⁻¹², λ, Σ", "cp1252") == "theta = 10^-12, lambda, Sigma"
