"""The app, but it writes each request to requests.jsonl beside the project, and runs none."""

import json

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Jobs
from optseg.cli import main


def record(self, key, title, page, requests):
    with project.root().with_name("requests.jsonl").open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(vars(request)) + "\n" for request in requests)


if __name__ == "__main__":
    Jobs.start, Jobs.warm_up = record, lambda self: None
    ui.select.default_props("transition-duration=0")  # a hundred lists are opened and closed
    main()
