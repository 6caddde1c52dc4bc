"""What `journey --help` prints: Journey's own commands with what each does, and then Django's by name."""

import textwrap

from django.core.management import get_commands, load_command_class

_FIRST = ["serve", "demo", "import_journey", "export_answers", "invite", "doctor"]
_WIDTH = 100


def usage() -> str:
    commands = get_commands()
    ours = sorted(name for name, app in commands.items() if app.partition(".")[0] in ("journey", "chat"))
    lines = [
        "Usage: journey COMMAND [options]. `journey COMMAND --help` says more.",
        "",
        "Journey's commands:",
    ]
    for name in dict.fromkeys([*(name for name in _FIRST if name in ours), *ours]):
        summary = load_command_class(commands[name], name).help
        lines.append(
            textwrap.fill(summary, _WIDTH, initial_indent=f"  {name:19}", subsequent_indent=" " * 21)
        )
    others = ", ".join(sorted(commands.keys() - {*ours, "runserver"}))
    lines += [
        "",
        "Django's commands:",
        textwrap.fill(others, _WIDTH, initial_indent="  ", subsequent_indent="  "),
    ]
    return "\n".join(lines)
