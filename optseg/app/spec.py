"""The options of `optseg app`."""

from pathlib import Path

from optseg.core.spec import OptionalPlace, Spec, setting
from optseg.core.step import step


class AppSpec(Spec):
    folder: OptionalPlace = setting(
        None, "The project: a folder for all that you make. Default: this one.", argument=True
    )
    port: int | None = setting(None, "The port to listen on. Default: a free one.", ge=1, le=65535)
    no_browser: bool = setting(False, "Only print the address, and open no browser.")


@step("app")
def open_app(spec: AppSpec) -> str:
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
    from optseg.app.server import serve

    serve(spec.folder or Path(), spec.port or 0, not spec.no_browser)
    return f"The app has stopped. Your work is in {spec.folder or Path.cwd()}."
