"""Reading responses and choosing those that count, for `score` and `analyse` alike.

`read` is the way in. It finds the files (`folders`), has each read by its program's conventions
(`programs`), turns each into trials (`trials`), and joins them in a ResponseSource (`sources`).
`screening` then gives each trial that is left out its reason. The other modules check or complete
the trials.

A role is what a column means to optseg, such as participant, item, rt, correct or rating. The table
of trials has a column of text for each role that the files have, beside `file` and `row`. Only
optseg's own files have the role `design`, which is the fingerprint of their study.
"""
