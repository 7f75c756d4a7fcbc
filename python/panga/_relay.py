"""The plug-in process for generators that live in the Python process which started Panga.

It hands its standard streams to that process, over the inherited socket that its argument names,
and stays until Panga closes them.
"""

import select
import socket
import sys

try:
    socket.send_fds(socket.socket(fileno=int(sys.argv[1])), [b"."], [0, 1])
except OSError:
    sys.exit(
        "This run has generators written in Python. To go on, run its script again."
    )
closing = select.poll()
closing.register(0, select.POLLHUP)
closing.poll()
