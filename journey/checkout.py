"""Finds the source checkout, if Journey runs from one.

In a wheel, `chat` carries the templates and static files.
"""

from pathlib import Path

_above = Path(__file__).resolve().parent.parent
ROOT = _above if (_above / "manage.py").exists() and (_above / "pyproject.toml").exists() else None


_templates = (ROOT or _above / "chat") / "templates"
# Error pages and the admin's look. A folder of their own keeps them from overriding another project's.
SITE_TEMPLATES = _templates / "journey" / "site"


def folders(name: str) -> list[Path]:
    return [ROOT / name] if ROOT and (ROOT / name).is_dir() else []
