"""Give jobs to the app's worker as the app does, and print how each one ended.

Each line of input has a request, and the words of the task at which to cancel it, as JSON.
"""

import json
import sys
import time
from pathlib import Path

from optseg.app import project
from optseg.app.jobs import StepRequest, jobs

if __name__ == "__main__":
    project.open_project(Path())
    for request, cancel_at in map(json.loads, sys.stdin):
        jobs.start("job", "A job", "/", [StepRequest(**request)])
        while (job := jobs.latest["job"]).is_running:
            if cancel_at and cancel_at in job.task:
                job.cancel()
            time.sleep(0.05)
        print(json.dumps({"state": job.state, "text": job.text}))
    jobs.close()
