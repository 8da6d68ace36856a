"""Runs Shop.java under load on the loopback interface, plants faults in it, and records each."""

import asyncio
import contextlib
import itertools
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "interop"))
import peers  # noqa: E402

LIBRARIES = ["org.eclipse.jetty:jetty-server:12.0.16", "com.h2database:h2:2.3.232", peers.ASYNC_PROFILER]
REQUESTS_A_SECOND = 50
SECONDS = 8
# When each fault is at work, in seconds from the start of its recording.
# The JDK says only every 10 s how much CPU time each thread used, which "native" needs.
DURING = dict.fromkeys(["leak", "starved", "odd"], (0, SECONDS)) | {"hang": (2, 3), "native": (0, 12)}
USUALLY = (2, 6)
WARM_UP_REQUESTS = 10_000


async def answer_as_bank(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    await asyncio.sleep(0.4 if await reader.read(1) == b"\1" else 0.002)
    writer.write(b"\1")
    writer.close()


async def feed_slowly(pipe: Path) -> None:
    """Stands in for a slow disk: whoever opens the pipe waits for its first byte."""
    while True:
        await asyncio.sleep(0.02)
        with contextlib.suppress(OSError), open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb") as file:
            await asyncio.sleep(0.7)
            file.write(b"\1")


async def request(port: int, number: int) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"GET /{number} HTTP/1.0\r\n\r\n".encode())
    await reader.read()
    writer.close()


async def send_load(port: int) -> None:
    waiting = set()
    for number in itertools.count():
        waiting.add(task := asyncio.create_task(request(port, number)))
        task.add_done_callback(waiting.discard)
        await asyncio.sleep(1 / REQUESTS_A_SECOND)


async def warm_up(port: int) -> None:
    for number in range(WARM_UP_REQUESTS):
        # Most of these do not wait for the bank.
        await request(port, number if number % 10 == 0 else number | 1)


async def play(shop: asyncio.subprocess.Process, scene: str, settings: str, path: Path) -> None:
    async def order(line: str) -> None:
        assert shop.stdin and shop.stdout
        shop.stdin.write(f"{line}\n".encode())
        assert await shop.stdout.readline() == b"ok\n"

    first, last = DURING.get(scene, USUALLY)
    await order(f"prepare {scene}")
    await order(f"start {settings} {path}.unfinished")
    spin = f"import time\nend = time.time() + {SECONDS}\nwhile time.time() < end: pass"
    rivals = 3 * len(os.sched_getaffinity(0)) if scene == "starved" else 0
    others = [await asyncio.create_subprocess_exec(sys.executable, "-c", spin) for _ in range(rivals)]
    await asyncio.sleep(first)
    await order(f"plant {scene}")
    await asyncio.sleep(last - first)
    await order("mend")
    await asyncio.sleep(max(SECONDS - last, 0))
    await order("stop")
    await asyncio.gather(*(other.wait() for other in others))
    # A starved shop has a backlog, which is not to reach the next scene.
    await asyncio.sleep(3 if others else 0)
    Path(f"{path}.unfinished").rename(path)


async def record(java: Path, scenes: list[tuple[str, str, Path]]) -> None:
    """Each scene is a fault or "healthy", the recorder's settings, and a file. "cold" must come first."""
    _, _, classpath, _ = peers.java_program(HERE / "Shop.java", *LIBRARIES)
    bank = await asyncio.start_server(answer_as_bank, "127.0.0.1", 0)
    with tempfile.TemporaryDirectory() as directory:
        os.mkfifo(pipe := Path(directory) / "catalogue")
        command = [str(java), "-Xmx512m", "-Xmn16m", "-cp", classpath, "shop.Shop"]
        command += [str(bank.sockets[0].getsockname()[1]), str(pipe)]
        shop = await asyncio.create_subprocess_exec(*command, stdin=-1, stdout=-1, env={})
        assert shop.stdin and shop.stdout
        port = int(await shop.stdout.readline())
        chores = [asyncio.create_task(send_load(port)), asyncio.create_task(feed_slowly(pipe))]
        warming = asyncio.create_task(warm_up(port))
        for scene in scenes:
            if scene[0] != "cold":
                await warming
            await play(shop, *scene)
        await warming
        for chore in chores:
            chore.cancel()
        shop.stdin.close()
        await shop.wait()
