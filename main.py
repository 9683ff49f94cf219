"""Planefit's entry point. It picks command line or window before anything imports Qt."""

# ruff: noqa: E402
import gc
import os
import sys
from typing import Any

# Before numpy loads. The products here are too small to share out, and BLAS threads that spin while they wait for a
# busy core make them up to a hundred times as slow.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Loading libraries makes many objects and no garbage: collecting all the while would take an eighth of the launch.
gc.set_threshold(500_000)

from engine.cli.arguments import parse_arguments
from engine.cli.commands import run_command
from engine.problems import Refusal, is_panic
from engine.text.option_names import wording_for
from engine.text.result_table import printable
from engine.text.terminal import prepare_streams, print_error
from engine.text.translation import _
from gui.display import provide_display, require_display


def main() -> int:
    prepare_streams()
    try:
        status = _dispatch(*parse_arguments(sys.argv[1:]))
        if sys.stdout:
            sys.stdout.flush()
    except Refusal as refusal:
        print_error("\n".join(map(printable, str(refusal).split("\n"))))
    except MemoryError:
        print_error(_("There is not enough memory for this."))
    except BrokenPipeError:  # As in `planefit fit … | head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except BaseException as error:
        if not is_panic(error):
            raise
        print_error(_("Something went wrong inside Planefit: {cause}").format(cause=printable(str(error))))
    else:
        return status
    return 1


def _dispatch(command: str, options: dict[str, Any]) -> int:
    if command in ("describe", "fit", "generate"):
        return run_command(command, options)
    if command == "report" or options["screenshot"]:
        provide_display(or_none=command == "report")
        from gui.headless import save_report, save_screenshot  # noqa: PLC0415 (Qt needs the display's libraries)

        if command == "report":
            with wording_for("command line"):
                save_report(options)
        else:
            save_screenshot(options["file"], options["screenshot"])
        return 0
    require_display()
    from gui.app import run_window  # noqa: PLC0415 (likewise)

    return run_window(options["file"], options["language"])


if __name__ == "__main__":
    sys.exit(main())
