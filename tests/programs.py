"""Other people's programs, with which the tests read what layercrawl writes."""

import shutil
import subprocess

import pytest


def needs(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
