import shutil
import threading

from support import User, eigenweb, noise, people, write

from eigenweb.web import create_app, site_of

SHEET = b'title = "Own"\n[[steps]]\ntitle = "A"\nquestion = "Why?"\n'


def test_a_backup_made_during_imports_restores_whole(user, folder, tmp_path):
    url, file, is_done = user.create(people()), tmp_path / "lab.zip", threading.Event()
    write(folder, {"worksheets/own.toml": SHEET})
    user.post("/worksheets/own", **{"step-1": "Because."})
    busy = user.create()

    def keep_adding():
        for n in range(0, 1000, 5):
            if not is_done.is_set():
                user.add(busy, {f"p/{n + k}.png": noise(n + k) for k in range(5)})

    (adding := threading.Thread(target=keep_adding)).start()
    run = eigenweb("backup", file, "--data-dir", folder)
    is_done.set()
    adding.join()
    assert run.returncode == 0, run.stderr
    assert "exists already" in eigenweb("backup", file, "--data-dir", folder).stderr
    shutil.unpack_archive(file, tmp_path / "restored")
    restored = User(app := create_app(tmp_path / "restored"))
    assert restored.get(f"{url}/evaluate") == user.get(f"{url}/evaluate")
    assert restored.get(busy)["training"]["count"] % 5 == 0
    assert restored.get("/worksheets/own")["steps"][0]["answer"] == "Because."
    site_of(app).lab.close()
