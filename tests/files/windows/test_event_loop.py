"""The parts of the event loop for Windows that run anywhere. tests/systems/ runs the whole."""

import asyncio
import socket
from unittest.mock import AsyncMock, Mock

import pytest

from optseg.files.windows.event_loop import accept_next, report_unless_dropped

DROPPED = OSError(22, "The specified network name is no longer available")


def test_the_connection_after_two_dropped_ones_is_accepted():
    accept = AsyncMock(side_effect=[DROPPED, ConnectionResetError(), "connection"])
    with socket.socket() as listener:
        assert asyncio.run(accept_next(accept, listener)) == "connection"


def test_a_closed_listener_is_not_tried_again():
    (listener := socket.socket()).close()
    with pytest.raises(OSError, match="network name"):
        asyncio.run(accept_next(AsyncMock(side_effect=[DROPPED, "connection"]), listener))


@pytest.mark.parametrize(
    ("error", "is_reported"),
    [(ConnectionResetError(), False), (OSError(28, "No space"), True), (ValueError(), True)],
)
def test_only_dropped_connections_go_unreported(error, is_reported):
    report_unless_dropped(loop := Mock(), {"exception": error})
    assert loop.default_exception_handler.called == is_reported
