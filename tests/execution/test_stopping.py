"""No code can keep a build from stopping, or leave a process behind."""

import os
import signal
import subprocess

import psutil
import pytest
from support import COMMAND, wait_until

LOOP = """
import os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
open("pids.tmp", "w").write(f"{os.getpid()} {child.pid}")
os.rename("pids.tmp", "pids")
while True:
    pass
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(os.name == "nt", reason="Windows can't send these to one process")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_stops_an_endless_loop_and_all_that_it_started(draft, name):
    pids = draft.with_script(LOOP).root / "content/one/pids"
    with subprocess.Popen(
        [*COMMAND, "build", draft.root],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as build:
        wait_until(pids.exists)
        build.send_signal(getattr(signal, name))
        _, errors = build.communicate(timeout=60)
    assert build.returncode != 0
    assert b"Traceback" not in errors
    wait_until(lambda: not any(is_running(int(pid)) for pid in pids.read_text("utf-8").split()))


def test_chapters_run_side_by_side(draft, tmp_path):
    if psutil.cpu_count() < 2:
        pytest.skip("there is one core")
    draft.edit("report.toml", '["one"]', '["one", "two"]')
    (tmp_path / ".cache").mkdir()
    for slug, other in [("one", "two"), ("two", "one")]:
        meet = f"""
            import os, time
            os.chdir({str(tmp_path / ".cache")!r})
            open({slug!r}, "w").close()
            met = any(os.access({other!r}, os.F_OK) or time.sleep(0.05) for _ in range(1200))
        """
        draft.with_script(meet, slug=slug).write(f"{slug}/en.md", "# Title\n\n<%= met %>")
    assert draft.results("one") == {"met": True}
    assert "True" in (draft.site / "en/two.html").read_text(encoding="utf-8")
