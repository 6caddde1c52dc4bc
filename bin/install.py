"""Makes .venv and installs Journey in it, with the extras named as arguments. Standard library only."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMP = VENV / "journey-installed"
UV = shutil.which("uv")
UV_STEPS = ("Resolved ", "Prepared ", "Installed ", "Bytecode ")


def main(extras: set[str]) -> None:
    # Two first runs at once take turns.
    fcntl.flock(os.open(ROOT / "bin", os.O_RDONLY), fcntl.LOCK_EX)
    if Path(sys.prefix).resolve() != VENV.resolve() and not venv_works():
        make_venv()
    require(extras)
    if "postgres" not in installed() and not postgres_is_at_hand(extras):
        require({"postgres"})


def venv_works() -> bool:
    check = "import sys; sys.exit(sys.version_info < (3, 11))"
    return PYTHON.exists() and subprocess.run([PYTHON, "-c", check], capture_output=True).returncode == 0


def make_venv() -> None:
    print(f"Making a Python environment in {VENV}", file=sys.stderr)
    run([sys.executable, "-m", "venv", "--clear", "--without-pip", VENV], f"Could not create {VENV}.")


def fingerprint() -> str:
    # An editable install names its folder, so a checkout that has moved is installed again.
    inputs = [bytes(ROOT), (ROOT / "pyproject.toml").read_bytes(), (ROOT / "constraints.txt").read_bytes()]
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()


def installed() -> set[str]:
    """The fingerprint and extras of the last install, if it is still current."""
    words = set(STAMP.read_text().split()) if STAMP.exists() else set()
    return words if fingerprint() in words else set()


def require(extras: set[str]) -> None:
    wanted = {fingerprint(), *extras}
    if wanted <= installed():
        return
    names = f"[{','.join(sorted(extras))}]" if extras else ""
    how = "with uv" if UV else "with pip, which takes a minute or two. uv would be quicker"
    print(f"Installing journey{names} and its dependencies {how}", file=sys.stderr)
    install([*installer(), "--constraint", "constraints.txt", "--editable", f".{names}"])
    STAMP.write_text("\n".join(wanted | installed()))


def install(command: list[str | Path]) -> None:
    """Runs the installer and shows how far it has got. All that it printed is shown only if it fails."""
    printed, found = [], 0
    with subprocess.Popen(
        command, cwd=ROOT, text=True, errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout or ():
            printed.append(line)
            found += line.startswith("Collecting ")
            if line.startswith("Collecting ") and found % 20 == 0:
                print(f"  Fetched {found} packages", file=sys.stderr)
            elif line.startswith("Installing collected"):
                print(f"  Unpacking {line.count(',') + 1} packages", file=sys.stderr)
            elif line.startswith(UV_STEPS):
                print(f"  {line}", end="", file=sys.stderr)
    if process.returncode:
        sys.exit("".join([*printed[-40:], "Could not install the dependencies. The cause is above."]))


def installer() -> list[str | Path]:
    if UV:
        return [UV, "pip", "install", "--python", PYTHON, "--compile-bytecode"]
    if subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode:
        advice = "This Python lacks pip. Install uv, or Python's venv package (python3-venv on Debian)."
        run([PYTHON, "-m", "ensurepip"], advice, quiet=True)
    return [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]


def postgres_is_at_hand(extras: set[str]) -> bool:
    return subprocess.run([PYTHON, "-P", "-m", "journey.postgres.at_hand", *extras]).returncode == 0


def run(command: list[str | Path], failure: str, *, quiet: bool = False) -> None:
    output = subprocess.DEVNULL if quiet else sys.stderr
    if subprocess.run(command, cwd=ROOT, stdout=output, stderr=output).returncode:
        sys.exit(failure)


if __name__ == "__main__":
    try:
        main(set(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
