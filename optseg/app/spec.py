"""The options of `optseg app`."""

from optseg.core.spec import OptionalPathOption, Spec, setting


class AppSpec(Spec):
    """Do a whole study on a page in your browser, until you press Ctrl+C.

    Returns
    -------
    str
        A sentence that says where your work is.

    Examples
    --------
    >>> "port" in optseg.open_app.__signature__.parameters
    True
    >>> optseg.open_app("my-project")  # doctest: +SKIP
    'The app has stopped. Your work is in my-project.'
    """

    folder: OptionalPathOption = setting(
        None, "The project: a folder for all that you make. Default: this one.", argument=True
    )
    port: int | None = setting(None, "The port to listen on. Default: a free one.", ge=1, le=65535)
    no_browser: bool = setting(False, "Only print the address, and open no browser.")
