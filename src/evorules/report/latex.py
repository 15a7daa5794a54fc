"""Tables for LaTeX, in the style of the booktabs package."""

from typing import Any

from evorules.report.table import Table

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After the end of a row, LaTeX would read these as that command's options.
        **{character: "{" + character + "}" for character in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "²": "$^2$",
        "₀": "$_0$",
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "ε": r"$\varepsilon$",
        "η": r"$\eta$",
        "θ": r"$\theta$",
        "μ": r"$\mu$",
        "ν": r"$\nu$",
        "π": r"$\pi$",
        "χ": r"$\chi$",
        "ω": r"$\omega$",
        "Δ": r"$\Delta$",
    }
)


def latex_table(table: Table) -> str:
    numbers = len(table.header) - table.text_columns
    body = [
        [
            rf"\textbf{{{_escape(cell)}}}" if (row, column) in table.best else _escape(cell)
            for column, cell in enumerate(cells)
        ]
        for row, cells in enumerate(table.rows)
    ]
    lines = [
        f"% {_escape(table.caption)}",
        rf"\begin{{tabular}}{{{'l' * table.text_columns}{'r' * numbers}}}",
        r"\toprule",
        " & ".join(map(_escape, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(cells) + r" \\" for cells in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _escape(cell: Any) -> str:
    return str(cell).translate(_ESCAPES)
