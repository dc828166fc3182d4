"""Static charts of a table's columns against its index."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...views import style


def line_chart(
    title: str, tables: Mapping[str, pd.DataFrame], labels: Mapping[Any, str] = {}, **settings: Any
) -> style.Plot:
    """One or two panels with a line for each column. `tables` maps the label of each y axis to its table.

    `labels` gives columns other words in the legend. `settings` are matplotlib's, such as `yscale`.
    """
    fig, axes = style.figure(title, panels="AB"[: len(tables)], height=400)
    looks = style.method_styles(str(name) for table in tables.values() for name in table)
    for ax, (ylabel, table) in zip(axes, tables.items(), strict=True):
        style.chart(ax, str(table.index.name), ylabel)
        for name in table:
            ax.plot(table[name], label=style.plain(labels.get(name, name)), **looks[str(name)])
        ax.set(**settings)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(lambda value, _: style.number(value))
    style.legend(fig)
    return fig


def bar_chart(title: str, table: pd.DataFrame, **settings: Any) -> style.Plot:
    """A panel for each of two columns, with a bar for each row."""
    fig, axes = style.figure(title, panels="AB", height=340)
    for ax, name, color in zip(axes, table, (style.TESTED, style.NODE), strict=True):
        style.chart(ax, str(name))
        bars = ax.barh(table.index.map(style.plain), table[name], color=color, height=0.65)
        ax.bar_label(bars, table[name].map(style.number), padding=4, size=style.SMALL_SIZE)
        ax.set(xmargin=0.3, ylim=(len(table) - 0.5, -0.5), **settings)
        ax.yaxis.grid(False)
    axes[1].tick_params(labelleft=False)
    return fig
