"""Help, bad usage, the man page and completion."""

import re
import shlex
import subprocess

import pytest

COMMANDS = ["train", "predict", "evaluate", "inspect", "trace", "separable", "plot", "generate"]


def options_of(rosenblatt, command):
    return set(
        re.findall(r"^  (?:-\w, )?(--[\w-]+)", rosenblatt(command, "--help").stdout, re.MULTILINE)
    )


def test_the_examples_in_help_run(rosenblatt, examples, tmp_path):
    (tmp_path / "examples").symlink_to(examples)
    for command in COMMANDS[:4]:
        calls = re.findall(
            r"^  rosenblatt (.*)", rosenblatt(command, "--help").stdout, re.MULTILINE
        )
        assert calls
        for call in calls:
            rosenblatt(*shlex.split(call))


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("", "Commands:"),
        ("trian", "trian"),
        ("train", "DATA"),
        ("train d --epoch 3", "--epoch"),
        ("train d --epochs -1", "--epochs"),
        ("train d --epochs 0", ": --epochs must"),
        ("train d --epochs 2 --max-epochs 3", "use --max-epochs alone"),
        ("generate xor --decimals 20", ": --decimals must"),
        ("train d --eta nan", "--eta"),
        ("train d --eta inf", "is not one"),
        ("train d --eta 1e999", "out of range"),
        ("train d --eta 1e-999", "out of range"),
        ("train d --order sideways", "cyclic"),
        ("train d --cv 3 --holdout 0.2", "one of"),
        ("train d --holdout 20", "--holdout"),
        ("train d --kernel poly", "--algorithm kernel"),
        ("train d --alpha 0.1", "--penalty"),
        ("train d --stream --algorithm voted", "plain or averaged"),
        ("train d --resume", "--checkpoint"),
        ("train d --json -o -", "standard output"),
        ("train d -o ''", "empty"),
        ("predict - -", "standard input"),
    ],
)
def test_bad_usage_is_status_2(rosenblatt, line, word):
    assert word in rosenblatt.error(*shlex.split(line), status=2)


def test_the_man_page_has_every_option(rosenblatt):
    page = rosenblatt("man").stdout.replace("\\-", "-")
    for command in COMMANDS:
        section = page.split(f".SS \\&rosenblatt {command}")[1].split(".SS")[0]
        assert all(option in section for option in options_of(rosenblatt, command))


def test_the_manual_has_every_option(rosenblatt, examples):
    manual = "".join(
        (examples.parent / "docs" / name).read_text() for name in ["command.md", "input.md"]
    )
    for command in COMMANDS[:4]:
        assert not {option for option in options_of(rosenblatt, command) if option not in manual}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tra", ["train", "trace"]),
        ("train d --ep", ["--epochs"]),
        ("train --algorithm p", ["plain", "pocket"]),
        ("completion z", ["zsh"]),
    ],
)
def test_bash_completes(rosenblatt, typed, offered):
    script = rosenblatt("completion", "bash").stdout
    script += f"COMP_WORDS=(rosenblatt {typed}); COMP_CWORD={len(typed.split())}\n"
    script += '_rosenblatt; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered


@pytest.mark.heavy
@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_accept_their_script(rosenblatt, shell):
    script = rosenblatt("completion", shell).stdout
    assert "max-margin" in script
    subprocess.run([shell, "-n"], input=script, text=True, check=True)
