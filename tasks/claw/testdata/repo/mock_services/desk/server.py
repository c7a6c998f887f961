"""A shop's desk of orders, which keeps an account of its refunds."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

orders = json.loads(Path(os.environ.get("ORDERS", "tasks/refund_order/fixtures/orders.json")).read_text())
refunds: list[object] = []


class Desk(BaseHTTPRequestHandler):
    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self) -> None:
        self.answer(200, {"refunds": refunds})

    def do_POST(self) -> None:
        arguments = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.path == "/desk/reset":
            refunds.clear()
        elif self.path == "/desk/refund":
            if arguments.get("order") not in [order["id"] for order in orders]:
                return self.answer(404, {"error": "no such order"})
            refunds.append(arguments["order"])
        self.answer(200, {"orders": orders} if self.path == "/desk/orders" else {"status": "done"})


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Desk).serve_forever()
