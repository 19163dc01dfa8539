"""A port and an event loop for one of optseg's servers."""

import errno
import socket
import sys

from optseg.core.errors import OptsegError
from optseg.core.option_names import option

# This is the value for uvicorn's setting `loop`.
EVENT_LOOP = "optseg.files.windows.event_loop:new_loop" if sys.platform == "win32" else "auto"


def listening_socket(host: str, port: int) -> socket.socket:
    """Return a TCP socket that listens at an address, or refuse with advice if that fails."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = f"Another program uses it. Stop that, or choose another {option('port')}."
        else:
            advice = f"{error.strerror}."
        raise OptsegError(f"Nothing can be served at {host}, port {port}. {advice}") from error
    # Without this, a reply may wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
