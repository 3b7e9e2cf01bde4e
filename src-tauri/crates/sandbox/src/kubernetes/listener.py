"""Accepts connections on the given port, so that a sandbox has something to fail to reach."""

import socket
import sys

both: bool = socket.has_dualstack_ipv6()
family: int = socket.AF_INET6 if both else socket.AF_INET
server = socket.create_server(("", int(sys.argv[1])), family=family, dualstack_ipv6=both)
while True:
    server.accept()[0].close()
