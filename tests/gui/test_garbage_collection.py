import subprocess
import sys

PROGRAM = """
import threading
from gui import app

class Cycle:
    def __del__(self):
        print(threading.current_thread().name)
        application.quit()

application = app.start_application("en")
app.tune_interpreter()
cycle = Cycle()
cycle.itself = cycle
del cycle
kept = []
job = threading.Thread(target=lambda: kept.extend([] for _ in range(50_000)), name="job")
job.start()
job.join()
application.exec()
"""


def test_garbage_is_freed_in_the_windows_thread_even_if_a_job_makes_the_objects():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=30, check=True)
    assert done.stdout.split() == ["MainThread"]
