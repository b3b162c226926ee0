"""Store a site, its backup and a bundle as this version makes them: `python -m tests.stored.remake`.

Run it before a release, and never remake the folder of a version that is out: every later version has to open it.
The site is the demo. Its keys are for these tests alone, and sign nothing else.
"""

import os
import shutil
import sqlite3
import tarfile
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.servers import CHECKOUT, Installation


def remake(stored, scratch):
    with Installation(scratch) as site:
        server = site.serve("--demo")
        with server.client() as client:
            [trial] = client.get("/api/v1/trials/", params={"q": "panel"}).raise_for_status().json()["results"]
            files = {"bundle.zip": f"trials/{trial['id']}/bundle.zip", "log.vkey": "log/key"}
            for name, path in files.items():
                (stored / name).write_bytes(client.get(f"/api/v1/{path}").raise_for_status().content)
        (stored / "trial-id").write_text(trial["id"])
        server.stop()

    demo = site.data / "demo"
    Installation(scratch, DATA=demo).run("backup", stored / "site.backup")
    with closing(sqlite3.connect(demo / "beforehand.sqlite3")) as database:
        database.execute("VACUUM")
    with tarfile.open(stored / "site.tar.gz", "w:gz") as archive:
        for name in ("beforehand.sqlite3", "secret-key", "log"):
            archive.add(demo / name, name)


if __name__ == "__main__":
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    for name in [name for name in os.environ if name.startswith("BEFOREHAND_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "stored")
        made.mkdir()
        remake(made, Path(scratch))
        shutil.copytree(made, Path(__file__).parent / version, dirs_exist_ok=True)
