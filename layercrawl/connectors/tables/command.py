"""A table that is a program: it gets an account among its arguments, and prints JSON Lines."""

import asyncio
import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import psutil
from pydantic import field_validator

from layercrawl.connectors.base import ConnectorSettings, Outcome, Session
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.tables.base import Answer, Ask, Table
from layercrawl.connectors.tables.records import Layout
from layercrawl.connectors.tables.templates import ONE, as_is, fill, variables_in
from layercrawl.errors import ConfigError
from layercrawl.values import Count, OneOrMore, Seconds, Size

LARGEST_OUTPUT = 200 * 2**20
_INTERPRETER = re.compile(r"(ba|da|z|k|fi)?sh|pwsh|python[0-9.]*|py|node|perl|ruby|rscript|php", re.I)
_TAKES_CODE = re.compile(r"-[a-z]*[ce]|-r|-p|--eval|-command", re.I)


class CommandSettings(ConnectorSettings):
    command: list[str]
    env: dict[str, str] = {}
    timeout: Seconds = 300
    concurrency: Size = 1
    missing: OneOrMore[Count] = []
    private: OneOrMore[Count] = []
    throttled: OneOrMore[Count] = []

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, command: Any) -> Any:
        if not isinstance(command, list) or not command:
            raise ValueError(
                "list the program and its arguments, as in [python, fetch.py, $node_name]. No shell reads it."
            )
        return command

    @field_validator("command")
    @classmethod
    def _never_runs_a_name(cls, command: list[str]) -> list[str]:
        named = [at for at, argument in enumerate(command) if ONE in variables_in([argument])]
        if not named or named[0] == 0:
            raise ValueError(f"put ${ONE} among the program's arguments.")
        for at, argument in enumerate(command[: named[-1]]):
            program = PurePath(argument.replace("\\", "/")).name.removesuffix(".exe")
            # What follows the first plain word, which is the code or a script's file, is only data.
            code = next((n for n in range(at + 1, len(command)) if not command[n].startswith("-")), len(command))
            runs_name = _INTERPRETER.fullmatch(program) and code in named and _TAKES_CODE.fullmatch(command[code - 1])
            if runs_name or re.fullmatch(r"cmd|powershell|.*\.(bat|cmd)", program, re.I):
                raise ValueError(f"{program} would read an account's name as code. Give it to a script as an argument.")
        return command


class CommandTable(Table[CommandSettings]):
    Settings = CommandSettings

    def prepare(self, remembered: Sequence[str]) -> None:
        program = self.settings.command[0]
        found = shutil.which(self.context.path(program)) if re.search(r"[/\\]", program) else shutil.which(program)
        if found is None:
            raise ConfigError(f'there is no program "{program}" that can be run. One in the project starts with "./".')
        self._program, self.concurrency = str(found), self.settings.concurrency

    async def read(self, ask: Ask, session: Session) -> Answer:
        account, arguments = ask.accounts[0], self.settings.command[1:]
        filled = [fill(argument, {ONE: account}, as_is) for argument in arguments]
        options = arguments.index("--") if "--" in arguments else len(arguments)
        if "\0" in account or any(
            new[:1] == "-" != old[:1] for new, old in zip(filled[:options], arguments, strict=False)
        ):
            return Answer(
                ending=Outcome("failed", 'the program would take this name for an option; put "--" before it')
            )
        session.meter.spend()
        try:
            status, output, complaint = await self._run(filled)
        except (TimeoutError, OverflowError) as error:
            return _failed(str(error) or f"the program ran for over {self.settings.timeout:g} s", b"")
        output = self.secrets.scrub_reply(output)
        if status in self.settings.throttled:
            raise Paused(f"the program is throttled (exit status {status})")
        if status in (*self.settings.missing, *self.settings.private):
            ending = Outcome("private" if status in self.settings.private else "missing", f"exit status {status}")
            return Answer(output, ending=ending)
        if status != 0:
            last_line = self.secrets.scrub(complaint.decode("utf-8", "replace").strip().rpartition("\n")[2])
            return _failed(f"exit status {status}: {last_line[:200]}".removesuffix(": "), output)
        for number, line in enumerate(output.splitlines(), 1):
            try:
                json.loads(line.strip() or b"0")
            except ValueError:
                return _failed(f"line {number} of the output is not JSON in UTF-8", output)
        return Answer(output or b"\n", Layout("lines"))

    async def _run(self, arguments: list[str]) -> tuple[int, bytes, bytes]:
        process = await asyncio.create_subprocess_exec(
            self._program,
            *arguments,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=self.context.folder,
            env={"PYTHONUTF8": "1", **os.environ, **self.settings.env},
            start_new_session=True,  # or Ctrl-C would reach it too, and be stored as the account's failure
        )
        try:
            async with asyncio.timeout(self.settings.timeout):
                output, complaint = await asyncio.gather(_drained(process.stdout), _drained(process.stderr))
                return await process.wait(), output, complaint
        finally:
            if process.returncode is None:
                with suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    for each in (*parent.children(recursive=True), parent):
                        each.kill()
                await process.wait()


async def _drained(stream: asyncio.StreamReader | None) -> bytes:
    content = bytearray()
    while stream and (chunk := await stream.read(2**16)):
        content += chunk
        if len(content) > LARGEST_OUTPUT:
            raise OverflowError(f"the program printed more than {LARGEST_OUTPUT // 2**20} MB")
    return bytes(content)


def _failed(reason: str, output: bytes) -> Answer:
    return Answer(output, ending=Outcome("failed", reason), is_doubtful=True)
