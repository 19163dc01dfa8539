"""Run one request through one face, on Linux, and print what it cost as JSON. For everything.py.

This process stays small, because a child inherits its parent's peak memory.
"""

import json
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

FACES = ["terminal", "python", "app", "app-again"]
SCRIPT = """
import json, sys, optseg
name, values, out = json.loads(sys.argv[1])
try:
    result = getattr(optseg, name)(**values)
except optseg.OptsegError as error:
    sys.exit(f"Error: {error}")
if out:
    result.save(out)
"""


def in_python(*arguments):
    start = time.perf_counter()
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "wall": time.perf_counter() - start,
        "cpu": used.ru_utime + used.ru_stime,
        "mb": used.ru_maxrss / 1000,
        "error": ended.returncode and (ended.stderr.strip() or "killed").splitlines()[-1],
    }


def cpu_of(worker):
    ticks = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def in_app(requests):
    """The last request's cost, in a worker that has started while the user filled in the form."""
    from optseg.app import project
    from optseg.app.jobs import StepRequest, jobs

    project.open_project(Path())
    # An answer, even a refusal, shows that the worker is ready.
    for request in [StepRequest("study_status", {}), *(StepRequest(*own) for own in requests)]:
        start, cpu = time.perf_counter(), cpu_of(jobs.latest[""].worker) if jobs.latest else 0
        jobs.start("", "", "", [request])
        while (job := jobs.latest[""]).is_running:
            time.sleep(0.005)
    cost = {"wall": time.perf_counter() - start, "error": job.state != "done" and job.text}
    if job.worker.poll() is None:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{job.worker.pid}/status").read_text())
        cost |= {"cpu": cpu_of(job.worker) - cpu, "mb": int(peak[1]) / 1000}
    jobs.close()
    return cost


def main(face, request, cap):
    if cap:
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    if face == "terminal":
        return in_python("-m", "optseg", *request)
    return in_python("-c", SCRIPT, json.dumps(request[0])) if face == "python" else in_app(request)


if __name__ == "__main__":
    print(json.dumps(main(*json.loads(sys.argv[1]))))
