"""An operator's accent colour, made readable in light and in dark."""

OWN_COLOUR = "#1b6b5c"
MIN_CONTRAST = 4.6
_DARKEST_LIGHT_SURFACE, _LIGHTEST_DARK_SURFACE = "#f3f1ed", "#202322"


def stylesheet(accent: str) -> str:
    light = on_white(accent)
    dark = _readable(accent, on=_LIGHTEST_DARK_SURFACE, towards=255)
    return f":root {{ --accent: light-dark({light}, {dark}); --on-accent: light-dark(#fff, #111); }}\n"


def on_white(accent: str) -> str:
    return _readable(accent, on=_DARKEST_LIGHT_SURFACE, towards=0)


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _readable(colour: str, *, on: str, towards: int) -> str:
    """Moves the colour towards black or white, by as little as WCAG's contrast for text needs."""
    mixes = (
        "#"
        + "".join(
            f"{round(level + (towards - level) * step / 50):02x}" for level in bytes.fromhex(colour[1:])
        )
        for step in range(51)
    )
    return next(mix for mix in mixes if contrast(mix, on) >= MIN_CONTRAST)


def _luminance(colour: str) -> float:
    levels = (level / 255 for level in bytes.fromhex(colour[1:]))
    red, green, blue = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in levels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
