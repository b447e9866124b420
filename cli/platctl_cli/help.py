"""A command's page of help, for the terminal and for the manual's reference."""

import sys
from dataclasses import dataclass
from typing import Any

from platctl_cli import layout, output

_PIPED_WIDTH = 100
_WIDEST_NAMES = 26


@dataclass(frozen=True)
class Page:
    words: str
    usage: str
    text: str
    # Under each title, how each command, argument or option is spelled, and what it means.
    panels: dict[str, list[tuple[str, str]]]
    examples: list[str]


def page_of(command: Any, words: str) -> Page:
    """The lines of a command's docstring that begin with `platctl ` are its examples."""
    panels: dict[str, list[tuple[str, str]]] = {}
    below = command.list_commands(None) if hasattr(command, "list_commands") else []
    for name in below:
        each = command.get_command(None, name)
        summary = _prose(each.help).partition("\n")[0]
        panels.setdefault(each.rich_help_panel or "Commands", []).append((name, summary))
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for parameter in sorted(command.params, key=lambda p: p not in arguments):
        title = "Arguments" if parameter in arguments else parameter.rich_help_panel or "Options"
        panels.setdefault(title, []).append((spelling(parameter), _meaning(parameter)))
    usage = [words, *["[OPTIONS]"] * (len(command.params) > len(arguments))]
    usage += [spelling(p) if p.required else f"[{spelling(p)}]" for p in arguments]
    if below:
        usage.append("[COMMAND]" if command.invoke_without_command else "COMMAND")
    examples = [line.strip() for line in command.help.splitlines() if _is_example(line)]
    return Page(words, " ".join(usage), _prose(command.help), panels, examples)


def spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    names = ", ".join(sorted(parameter.opts, key=len))
    if parameter.is_flag:
        return names
    return f"{names} {parameter.metavar or '|'.join(parameter.type_descriptor.choices)}"


def show(page: Page) -> None:
    width = min(output.width(sys.stdout) or _PIPED_WIDTH, _PIPED_WIDTH)
    output.write("\n".join(layout.wrapped(f"Usage: {page.usage}", width, "  ")), "bold")
    for paragraph in page.text.split("\n\n"):
        output.write("\n".join(["", *layout.wrapped(paragraph, width)]))
    names = [len(name) for entries in page.panels.values() for name, _ in entries]
    margin = 4 + max((n for n in names if n <= min(_WIDEST_NAMES, width // 3)), default=2)
    for title, entries in page.panels.items():
        output.write(f"\n{title}", "bold")
        for name, meaning in entries:
            lines = [" " * margin + line for line in layout.wrapped(meaning, width - margin)]
            if len(name) + 4 <= margin:
                lines[0] = f"  {name}".ljust(margin) + lines[0].lstrip()
            else:
                lines[:0] = layout.wrapped(f"  {name}", width, "    ")
            output.write("\n".join(lines))
    output.write("\nExamples" if len(page.examples) > 1 else "\nExample", "bold")
    for example in page.examples:
        output.command_line(example, style="cyan")


def _is_example(line: str) -> bool:
    return line.lstrip().startswith("platctl ")


def _prose(docstring: str) -> str:
    text = "\n".join(line for line in docstring.splitlines() if not _is_example(line))
    return "\n\n".join(" ".join(part.split()) for part in text.split("\n\n") if part.strip())


def _meaning(parameter: Any) -> str:
    """A default that is the library's to apply is stated in `show_default`."""
    stated = parameter.show_default
    default = stated if isinstance(stated, str) else parameter.default
    sentences = [parameter.help or ""]
    if parameter.multiple:
        sentences.append("Repeatable.")
    if default:
        sentences.append(f"Default: {default}.")
    if parameter.required and parameter.param_type_name == "option":
        sentences.append("Required.")
    return " ".join(sentences)
