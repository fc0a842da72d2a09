import pytest

from gym_agents.cli import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty working folder, and give its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)

    def run(line, *more):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([*line.split(), *map(str, more)])
        return stopped.value.code, *capsys.readouterr()

    return run
