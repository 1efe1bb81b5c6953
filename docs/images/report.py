"""Makes report.png, beside this file, from the demo's report. Run it with ./dev picture."""

import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser

HERE = Path(__file__).resolve().parent
# Leaves the figures, the map and the Gantt chart.
HIDDEN = ".pair, .contents, .hint:not(.tile *), #worst-faults, #longest-waits, .chart, #history ~ *"


def main() -> None:
    browser = Browser()
    try:
        with tempfile.TemporaryDirectory() as folder:
            demo = HERE.parents[1] / "scenarios" / "demo.json"
            subprocess.run([sys.argv[1], "run", demo, "--out", folder], check=True,
                           stdout=subprocess.DEVNULL)
            browser.open(Path(folder) / "report.html", width=1320)
            browser.value(f"document.querySelectorAll('{HIDDEN}').forEach(it => it.remove())")
            picture = browser.screenshot("#history")
    finally:
        browser.close()
    subprocess.run(["pngquant", "--force", "--nofs", "--output", HERE / "report.png", "128", "-"],
                   input=picture, check=True)


if __name__ == "__main__":
    main()
