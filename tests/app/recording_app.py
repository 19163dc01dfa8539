"""The app, but it writes each request to requests.jsonl beside the project, and runs none."""

import json
from functools import partial

from nicegui import ui

from optseg import OptsegError
from optseg.app import project
from optseg.app.jobs import Jobs, StepRequest
from optseg.cli import main
from optseg.core.step import steps

RUN_BY_THE_PAGE = {"withdraw_participant"}  # which makes the spec itself, and starts no job


def record(requests):
    with project.root().with_name("requests.jsonl").open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(vars(request), default=str) + "\n" for request in requests)


def record_and_refuse(step, values):
    record([StepRequest(step, values)])
    raise OptsegError("This app only records.")


if __name__ == "__main__":
    Jobs.start = lambda self, key, title, page, requests: record(requests)
    Jobs.warm_up = lambda self: None
    for name in RUN_BY_THE_PAGE & steps().keys():
        steps()[name].spec.from_values = partial(record_and_refuse, name)
    ui.select.default_props("transition-duration=0")  # a hundred lists are opened and closed
    main()
