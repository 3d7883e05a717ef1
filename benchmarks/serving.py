"""Hold many clients on a local `bushu serve`, and check that no answer fails or changes."""

import argparse
import http.client
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np

from bushu.datasets import sample


def ask(connection: http.client.HTTPConnection, text: str | None) -> bytes:
    if text is None:
        connection.request("GET", "/health")
    else:
        body = json.dumps({"texts": [text]}).encode()
        connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise SystemExit(f"The server answered {response.status}: {answer!r}")
    return answer


def hold(address: str, texts: list, clients: int, seconds: float) -> tuple[float, float]:
    """Requests a second, and the 99th percentile of their time in milliseconds."""
    alone = http.client.HTTPConnection(address)
    expected = {text: ask(alone, text) for text in texts}
    end = time.perf_counter() + seconds

    def client(number: int) -> list[float]:
        connection, waits = http.client.HTTPConnection(address, timeout=30), []
        turns = cycle(texts[number:] + texts[:number])
        while (started := time.perf_counter()) < end:
            text = next(turns)
            if ask(connection, text) != expected[text]:
                raise SystemExit(f"The answer for {text!r} changed under load.")
            waits.append(time.perf_counter() - started)
        return waits

    with ThreadPoolExecutor(clients) as pool:
        waits = np.concatenate(list(pool.map(client, range(clients))))
    return len(waits) / seconds, 1000 * np.quantile(waits, 0.99)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="zh-sentiment")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    texts = list(sample("zh").text)
    command = [sys.executable, "-m", "bushu", "serve", options.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().strip().rpartition("//")[2]
            rate, slow = hold(address, texts, options.clients, options.seconds)
            bare_rate, _ = hold(address, [None], options.clients, 5)
        finally:
            server.terminate()
    print(f"{options.clients} clients, no error and no changed answer.")
    print(f"{rate:,.0f} requests a second: {rate / bare_rate:.2f} of the rate of /health.")
    print(f"99th percentile: {slow:.0f} ms.")
