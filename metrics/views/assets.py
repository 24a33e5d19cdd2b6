"""The files that the browser needs. All come from this package or Plotly's; none from a CDN."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

WEB = Path(__file__).with_name("web")
TEMPLATES = Path(__file__).with_name("templates")


def plotly_bundle() -> Path:
    spec = find_spec("plotly")  # finds the package without the cost of importing it
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Plotly is not installed; run: pip install -r requirements.txt")
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"


def modules() -> dict[str, Path]:
    return {path.name: path for path in sorted(WEB.glob("*.js"))}


@cache
def stylesheet() -> str:
    """All the CSS as one text: the theme first, then the sheets that build on it."""
    sheets = sorted(WEB.glob("*.css"), key=lambda path: (path.stem != "theme", path.name))
    return "\n".join(path.read_text(encoding="utf-8") for path in sheets)
