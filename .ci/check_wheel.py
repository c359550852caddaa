"""Install the wheel far from the checkout, and see that it serves pages and scores a recording."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from importlib.metadata import distribution
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 600


def install(folder: Path) -> Path:
    """A new environment with only what the wheel declares, so that a missing dependency shows."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    venv = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    lend_torch(next(venv.glob("lib/python*/site-packages")))
    options = ["--no-compile", "--constraint", ROOT / "constraints.txt"]
    wheel = next(folder.glob("callqa-*.whl"))
    subprocess.run([*pip, "--python", venv / "bin/python", "install", *options, wheel], check=True)
    return venv / "bin/callqa"


def lend_torch(site_packages: Path) -> None:
    """Link torch alone instead of installing it again. pip still resolves what torch needs."""
    torch = distribution("torch")
    for name in {file.parts[0] for file in torch.files} - {"..", "__pycache__"}:
        (site_packages / name).symlink_to(torch.locate_file(name))


def check_pages(callqa: Path) -> None:
    fetch = build_opener(ProxyHandler({})).open
    command = [callqa, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        deadline = threading.Timer(PATIENCE_SECONDS, server.kill)
        deadline.start()
        try:
            announcement = re.search(r"http://\S+", server.stdout.readline())
            assert announcement, "callqa serve printed no address"
            address = announcement[0]
            page = fetch(address).read().decode()
            assert 'type="password"' in page, f"this is not the sign-in page:\n{page}"
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert any(asset.endswith(".css") for asset in assets), "the page has no stylesheet"
            for asset in assets:
                assert fetch(address + asset).read(), f"{asset} is empty"
        finally:
            deadline.cancel()
            server.terminate()
    assert server.returncode == 0, f"callqa serve ended with status {server.returncode}"


def check_scoring(callqa: Path) -> None:
    recording = next(ROOT.glob("fixtures/demo/recordings/short.*"))
    command = [callqa, "score", "--json", recording]
    result = json.loads(subprocess.check_output(command, timeout=PATIENCE_SECONDS))
    assert {each["speaker"] for each in result["utterances"]} == {"agent", "customer"}, result
    assert "yes" in {each["answer"] for each in result["answers"].values()}, result


def main() -> None:
    for name in ("DATABASE_URL", "CALLQA_BROKER_URL", "PYTHONPATH"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="callqa-wheel-") as folder:
        os.chdir(folder)
        os.environ["CALLQA_HOME"] = f"{folder}/home"
        os.environ["CALLQA_SPEECH_MODEL"] = "openai/whisper-tiny.en"
        # It gets the shipped heads, and then finds no weights, which spares a 6 GB download.
        os.environ["CALLQA_JUDGE_MODEL"] = f"{folder}/SmolLM3-3B"
        callqa = install(Path(folder))
        check_pages(callqa)
        check_scoring(callqa)
    print("The installed wheel serves pages and scores a recording.")


if __name__ == "__main__":
    main()
