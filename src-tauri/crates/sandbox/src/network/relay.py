"""Listens in the sandbox as an HTTP proxy, and carries each connection over standard input and output.

A frame is a kind (1 byte), a connection and a length (4 bytes each, big-endian), then that many bytes.
Each side may have WINDOW bytes of a connection on their way, so a slow one holds up no other.
"""

import os
import queue
import socket
import struct
import sys
import threading

READY, OPEN, DATA, END, CLOSE, CREDIT = range(6)
HEADER = struct.Struct(">BII")
WINDOW, CHUNK = 1 << 20, 1 << 16
output_lock = threading.Lock()
connections = {}


def send(kind: int, number: int, payload: bytes = b"") -> None:
    with output_lock:
        sys.stdout.buffer.write(HEADER.pack(kind, number, len(payload)) + payload)
        sys.stdout.buffer.flush()


def background(work) -> None:
    threading.Thread(target=work, daemon=True).start()


class Connection:
    def __init__(self, number: int, client: socket.socket) -> None:
        self.number, self.client = number, client
        self.incoming, self.credit, self.changed = queue.Queue(), WINDOW, threading.Condition()

    def add_credit(self, amount: int) -> None:
        with self.changed:
            self.credit += amount
            self.changed.notify()

    def upload(self) -> None:
        try:
            while True:
                with self.changed:
                    self.changed.wait_for(lambda: self.credit >= CHUNK)
                data = self.client.recv(CHUNK)
                if not data:
                    break
                self.add_credit(-len(data))
                send(DATA, self.number, data)
        except OSError:
            pass
        send(END, self.number)

    def download(self) -> None:
        try:
            for kind, data in iter(self.incoming.get, (CLOSE, b"")):
                if kind == END:
                    self.client.shutdown(socket.SHUT_WR)
                else:
                    self.client.sendall(data)
                    send(CREDIT, self.number, struct.pack(">I", len(data)))
            self.client.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass
        del connections[self.number]
        self.client.close()
        self.add_credit(WINDOW)
        send(CLOSE, self.number)


def accept() -> None:
    for number in range(1, 1 << 32):
        client = listener.accept()[0]
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection = connections[number] = Connection(number, client)
        send(OPEN, number)
        background(connection.upload)
        background(connection.download)


listener = socket.socket()
listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
listener.bind(("127.0.0.1", int(sys.argv[1])))
listener.listen(128)
send(READY, 0)
background(accept)
for header in iter(lambda: sys.stdin.buffer.read(HEADER.size), b""):
    kind, number, length = HEADER.unpack(header)
    payload, connection = sys.stdin.buffer.read(length), connections.get(number)
    if connection and kind == CREDIT:
        connection.add_credit(struct.unpack(">I", payload)[0])
    elif connection:
        connection.incoming.put((kind, payload))
os._exit(0)
