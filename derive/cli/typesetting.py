"""The options that `derive latex` shares with the commands that derive a bound."""

from __future__ import annotations

from pathlib import Path

import click

bound_option = click.option("--bound", is_flag=True, help="Print only the proved bound, as a LaTeX formula.")
macro_option = click.option("--macro", metavar="NAME", help="Print only the proved bound, as a LaTeX command.")
output_option = click.option("-o", "--output", type=Path, metavar="FILE", help="Write to a file.")
