"""Screening English sentences for double meanings. It does the job of Lu & He's SPINN.

This is the smallest step, and the others have the same parts:

- `spec.py` declares the options. It imports nothing heavy, so that the help is quick.
- `screen.py` has the step's function, which takes a checked spec and returns a result.
- `result.py` holds that result, describes its columns, and gives its summary and its report.
- `report.html` is the report's template.

`optseg/core/registry.py` names the spec, the function and the result. That makes the Python
function, the command and the app's form.
"""
