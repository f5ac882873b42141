"""A worker without OpenRA. Its game sums the x of all orders into seat 0's cash.

It misbehaves at tick `at` as its hello's `fault` says: always, or only until the file `once` exists.
"""

import json
import os
import struct
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "bridge" / "openra"))
from worker import Message, serve


class Fake:
    def __call__(self, message, payload):
        if message == Message.HELLO:
            self.hello = json.loads(payload)
            self.misbehave("hello")
            print("noise on standard output", flush=True)
            names = ("config", "layout", "reply_bytes")
            return json.dumps(
                {name: self.hello[name] for name in names} | self.hello.get("lies", {})
            ).encode()
        if message == Message.START:
            self.tick, self.cash = (
                0,
                os.getpid() if self.hello.get("erratic") else json.loads(payload)["seed"],
            )
        else:
            self.tick += self.hello["config"]["decision_ticks"]
            for _seat in range(2):
                (length,), payload = struct.unpack_from("i", payload), payload[4:]
                for _ in range(length):
                    self.cash += struct.unpack_from("h", payload, self.hello["x_offset"])[0]
                    payload = payload[self.hello["order_bytes"] :]
        self.misbehave(self.tick)
        reply = bytearray(self.hello["reply_bytes"])
        struct.pack_into("i", reply, 0, self.tick)
        struct.pack_into("i", reply, self.hello["cash_offset"], self.cash)
        return bytes(reply)

    def misbehave(self, now):
        if now != self.hello.get("at"):
            return
        if once := self.hello.get("once"):
            if Path(once).exists():
                return
            Path(once).touch()
        if self.hello["fault"] == "crash":
            print("last words", file=sys.stderr, flush=True)
            os._exit(7)
        if self.hello["fault"] == "hang":
            print("hanging", file=sys.stderr, flush=True)
            time.sleep(600)
        raise ZeroDivisionError("a bug in the game")


if __name__ == "__main__":
    serve(Fake())
