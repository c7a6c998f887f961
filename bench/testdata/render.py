"""Draw a history with Pillow as package render does, and print the image's size and the seconds of each round.

Usage: render.py TEXT COMPRESSION ROUNDS <FONT

It takes Pillow's quickest ways: the basic layout, a call for each run of one colour, and the least PNG compression.
"""

import io
import json
import math
import re
import sys
import textwrap
import time

from PIL import Image, ImageDraw, ImageFont, ImageOps

SIZE, WIDTH, COLUMNS, COLUMN_WIDTH, LINE_HEIGHT = 10, 392, 65, 6, 12
COLOURS = {"[Observation]": "#0000ff", "[Action]": "#ff0000"}
MARKER = re.compile(f"({'|'.join(map(re.escape, COLOURS))})")


def render(text: str, compression: float, font: ImageFont.FreeTypeFont) -> tuple[int, int]:
    lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, COLUMNS)]
    page = Image.new("RGB", (WIDTH, LINE_HEIGHT * len(lines)), "white")
    pen = ImageDraw.Draw(page)
    for row, line in enumerate(lines):
        column = 0
        for run in filter(None, MARKER.split(line)):
            pen.text((column * COLUMN_WIDTH, row * LINE_HEIGHT), run, COLOURS.get(run, "#000000"), font)
            column += len(run)
    if compression > 1:
        width, height = (max(28, int(side / math.sqrt(compression))) for side in page.size)
        page = page.resize((width, height), Image.Resampling.LANCZOS)
    page = ImageOps.expand(page, 5, "white")
    page.save(io.BytesIO(), "PNG", compress_level=1)
    return page.width, page.height


def main(text: str, compression: str, rounds: str) -> None:
    font = ImageFont.truetype(io.BytesIO(sys.stdin.buffer.read()), SIZE, layout_engine=ImageFont.Layout.BASIC)
    seconds = []
    for _ in range(int(rounds)):
        started = time.perf_counter()
        width, height = render(text, float(compression), font)
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"width": width, "height": height, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
